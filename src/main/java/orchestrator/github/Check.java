package orchestrator.github;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Collection;
import java.util.stream.Stream;
import orchestrator.text.Json;
import orchestrator.text.Text;

/**
 * The latest result of one job, check run or commit status, or of a workflow run that none of its jobs speaks for.
 *
 * @param since when it began or, once it has ended, when it did
 * @param runId the check run's id; 0 where there is none
 * @param hasLog whether it is an Actions job, whose log can be asked for
 */
public record Check(
        Source source,
        String name,
        State state,
        Instant since,
        String summary,
        long runId,
        int annotations,
        boolean hasLog) {
    /**
     * The workflow or app that reports a check. Two of them may use one name for different checks.
     *
     * @param workflow empty outside Actions, and where the token may not read Actions
     */
    public record Source(String id, String workflow) {}

    public enum State {
        RUNNING,
        PASSED,
        FAILED,
        /** Cancelled, waiting for approval, or never started: it says nothing about the code. */
        STALLED;

        static State of(JsonNode json) {
            return switch (Json.text(json, "status")) {
                case "waiting", "action_required" -> STALLED;
                case "completed" ->
                    switch (Json.text(json, "conclusion")) {
                        case "success", "neutral", "skipped" -> PASSED;
                        case "failure", "timed_out" -> FAILED;
                        default -> STALLED;
                    };
                default -> RUNNING;
            };
        }
    }

    /** As a pull request's list of checks shows it. */
    public String title() {
        return source.workflow.isEmpty() || name.isEmpty() ? source.workflow + name : source.workflow + " / " + name;
    }

    /** Whether one of the names is its own, its workflow's, or its title. */
    public boolean among(Collection<String> names) {
        return Stream.of(name, source.workflow, title())
                .anyMatch(own -> !own.isEmpty() && names.stream().anyMatch(own::equalsIgnoreCase));
    }

    /** Whether the other, of another commit, is the same check. */
    public boolean sameAs(Check other) {
        return source.id.equals(other.source.id) && name.equals(other.name);
    }

    /** Whether it is the same check, or stands for the whole of the other's workflow. */
    public boolean covers(Check other) {
        return sameAs(other) || (name.isEmpty() && source.id.equals(other.source.id));
    }

    /** A check run and an Actions job have the same members, but for the output of one and the steps of the other. */
    static Check ofRun(JsonNode run, Source source, boolean hasLog) {
        var output = run.path("output");
        var failedSteps = Json.items(run.path("steps"))
                .filter(step -> State.of(step) == State.FAILED)
                .map(step -> "Failed step: " + Json.text(step, "name"));
        return new Check(
                source,
                Json.text(run, "name"),
                State.of(run),
                time(run, "completed_at", "started_at"),
                Text.paragraphs(
                        "Conclusion: " + Json.text(run, "conclusion"),
                        failedSteps.collect(joining("\n")),
                        Json.text(output, "title"),
                        Json.text(output, "summary"),
                        Json.text(output, "text")),
                run.path("id").asLong(),
                output.path("annotations_count").asInt(),
                hasLog);
    }

    static Check ofStatus(JsonNode status) {
        var state = switch (Json.text(status, "state")) {
            case "success" -> State.PASSED;
            case "pending" -> State.RUNNING;
            default -> State.FAILED;
        };
        return new Check(
                new Source("status", ""),
                Json.text(status, "context"),
                state,
                time(status, "created_at"),
                Json.text(status, "description"),
                0,
                0,
                false);
    }

    /** The first of these times that is given. */
    static Instant time(JsonNode json, String... members) {
        return Stream.of(members)
                .filter(json::hasNonNull)
                .map(member -> Comment.time(json, member))
                .findFirst()
                .orElse(Instant.EPOCH);
    }
}
