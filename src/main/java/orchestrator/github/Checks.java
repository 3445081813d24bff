package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The check runs and commit statuses of a repository's commits. */
public final class Checks {
    private static final int MAX_ANNOTATIONS = 20;

    /**
     * The checks of one commit.
     *
     * @param complete false when the token may not read check runs or statuses
     */
    public record Reading(List<Check> checks, boolean complete) {}

    private final Rest rest;

    Checks(Rest rest) {
        this.rest = rest;
    }

    public Reading of(String commit) {
        var statuses = Threads.IO.submit(() -> permitted(
                () -> rest.list("/commits/" + commit + "/status", json -> json.path("statuses"), row -> row)));
        var runs = permitted(
                () -> rest.list("/commits/" + commit + "/check-runs", json -> json.path("check_runs"), row -> row));
        var posted = Threads.await(statuses);
        var latestRuns = latest(
                runs.orElse(List.of()), run -> run.path("app").path("id").asText() + "/" + Json.text(run, "name"));
        var latestStatuses = latest(posted.orElse(List.of()), status -> Json.text(status, "context"));
        return new Reading(
                Stream.concat(latestRuns.map(Checks::run), latestStatuses.map(Checks::status))
                        .toList(),
                runs.isPresent() && posted.isPresent());
    }

    /** Each as "path:line: message". */
    public List<String> annotations(Check check) {
        if (check.runId() == 0) {
            return List.of();
        }
        return permitted(() -> Json.items(
                                rest.get(Rest.page("/check-runs/" + check.runId() + "/annotations", MAX_ANNOTATIONS, 1))
                                        .json())
                        .map(note -> "%s:%d: %s"
                                .formatted(
                                        Json.text(note, "path"),
                                        note.path("start_line").asInt(),
                                        Json.text(note, "message")))
                        .toList())
                .orElse(List.of());
    }

    /** The end of the job's log; empty when it cannot be had, since the developer can do without. */
    public String log(Check check) {
        try {
            return check.hasLog() ? rest.download("/actions/jobs/" + check.runId() + "/logs") : "";
        } catch (Unavailable | IllegalArgumentException e) {
            return "";
        }
    }

    private static Stream<JsonNode> latest(List<JsonNode> rows, Function<JsonNode, String> identity) {
        var latest = new LinkedHashMap<String, JsonNode>();
        rows.stream()
                .sorted(Comparator.comparingLong(row -> row.path("id").asLong()))
                .forEach(row -> latest.put(identity.apply(row), row));
        return latest.values().stream();
    }

    private static Check run(JsonNode run) {
        var output = run.path("output");
        var conclusion = Json.text(run, "conclusion");
        var ended =
                Set.of("success", "neutral", "skipped").contains(conclusion) ? Check.State.PASSED : Check.State.FAILED;
        return new Check(
                Json.text(run, "name"),
                Json.text(run, "status").equals("completed") ? ended : Check.State.RUNNING,
                Text.paragraphs(
                        "Conclusion: " + conclusion,
                        Json.text(output, "title"),
                        Json.text(output, "summary"),
                        Json.text(output, "text")),
                run.path("id").asLong(),
                output.path("annotations_count").asInt(),
                Json.text(run.path("app"), "slug").equals("github-actions"));
    }

    private static Check status(JsonNode status) {
        var state = switch (Json.text(status, "state")) {
            case "success" -> Check.State.PASSED;
            case "pending" -> Check.State.RUNNING;
            default -> Check.State.FAILED;
        };
        return new Check(Json.text(status, "context"), state, Json.text(status, "description"), 0, 0, false);
    }

    private static <T> Optional<T> permitted(Supplier<T> reading) {
        return Rest.unlessRefused(() -> {
            try {
                return reading.get();
            } catch (Refused e) {
                // GitHub answers so for a commit that was pushed a moment ago.
                throw e.status() == 422 ? new Unavailable(String.valueOf(e.getMessage()), e) : e;
            }
        });
    }
}
