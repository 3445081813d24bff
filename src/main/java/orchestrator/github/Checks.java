package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.text.Json;

/**
 * The checks of a repository's commits, from whatever the token may read. A fine-grained token may never read check
 * runs, but Actions lists its own jobs.
 */
public final class Checks {
    private static final int MAX_ANNOTATIONS = 20;
    private static final String ACTIONS = "github-actions";

    /**
     * The checks of one commit.
     *
     * @param complete false when the token may not read the statuses, or the jobs of Actions in either way
     * @param otherApps whether the check runs of apps other than Actions were read
     */
    public record Reading(List<Check> checks, boolean complete, boolean otherApps) {
        public Reading without(List<String> names) {
            return new Reading(
                    checks.stream().filter(check -> !check.among(names)).toList(), complete, otherApps);
        }

        public List<Check> in(Check.State state) {
            return checks.stream().filter(check -> check.state() == state).toList();
        }
    }

    private final Rest rest;
    private final Permission statuses;
    private final Permission checkRuns;
    private final Permission actions;
    private final FailedRuns failedRuns;
    private volatile boolean usesActions;
    private volatile boolean everSeen;

    Checks(Rest rest) {
        this.rest = rest;
        statuses = new Permission(rest.clock());
        checkRuns = new Permission(rest.clock());
        actions = new Permission(rest.clock());
        failedRuns = new FailedRuns(rest);
    }

    public Reading of(String commit) {
        var posting = Threads.IO.submit(() -> statuses.read(() -> rows("/commits/" + commit + "/status", "statuses")));
        var running = Threads.IO.submit(() -> actions.read(() -> workflowRuns(commit)));
        var reported = checkRuns.read(() -> rows("/commits/" + commit + "/check-runs", "check_runs"));
        var runs = Threads.await(running);
        var posted = Threads.await(posting);
        var found = reported.map(
                        rows -> runs.map(known -> byWorkflow(rows, known)).orElseGet(() -> bySuite(commit, rows)))
                .or(() -> runs.flatMap(known -> actions.read(() -> jobs(known))));
        var latestStatuses = latest(posted.orElse(List.of()), status -> Json.text(status, "context"));
        var all = Stream.concat(found.orElse(List.of()).stream(), latestStatuses.map(Check::ofStatus))
                .toList();
        if (!all.isEmpty()) {
            everSeen = true;
        }
        return new Reading(all, found.isPresent() && posted.isPresent(), reported.isPresent());
    }

    /** Whether any commit that was asked about since the start had a check. */
    public boolean everSeen() {
        return everSeen;
    }

    /** The commits on which a workflow run has failed since the last asking. */
    Set<String> newlyFailed() {
        return actions.read(failedRuns::ask).orElse(Set.of());
    }

    /** Each as "path:line: message". */
    public List<String> annotations(Check check) {
        if (check.annotations() == 0) {
            return List.of();
        }
        return checkRuns
                .read(() -> Json.items(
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

    /** The job's log up to its error; empty when it cannot be had, since the developer can do without. */
    public String log(Check check) {
        try {
            return check.hasLog() ? rest.download("/actions/jobs/" + check.runId() + "/logs") : "";
        } catch (Unavailable | IllegalArgumentException e) {
            return "";
        }
    }

    /** Where no workflow has ever run, one question that costs no quota stands in for one about each commit. */
    private List<WorkflowRun> workflowRuns(String commit) {
        if (!usesActions
                && rest.get(Rest.page("/actions/runs", 1, 1))
                        .json()
                        .path("workflow_runs")
                        .isEmpty()) {
            return List.of();
        }
        usesActions = true;
        return rows("/actions/runs?head_sha=" + commit, "workflow_runs").stream()
                .map(WorkflowRun::of)
                .toList();
    }

    private List<Check> jobs(List<WorkflowRun> runs) {
        return current(runs)
                .flatMap(run -> run.with(rows("/actions/runs/" + run.id() + "/jobs", "jobs").stream()
                        .map(job -> Check.ofRun(job, run.source(), true))
                        .toList()))
                .toList();
    }

    private static List<Check> byWorkflow(List<JsonNode> rows, List<WorkflowRun> runs) {
        var jobs = current(runs)
                .flatMap(run -> run.with(latestRuns(rows)
                        .filter(row -> suite(row) == run.suite())
                        .map(row -> Check.ofRun(row, run.source(), true))
                        .toList()));
        var others = latestRuns(rows)
                .filter(row -> runs.stream().noneMatch(run -> run.suite() == suite(row)))
                .map(Checks::ofApp);
        return Stream.concat(jobs, others).toList();
    }

    /**
     * Without Actions no run is known to replace another, so only a stalled job gives way to a later one of its name.
     * Only the suites of Actions count as unfinished: an app that never reports leaves its own queued for ever.
     */
    private List<Check> bySuite(String commit, List<JsonNode> rows) {
        var all = latestRuns(rows).map(Checks::ofApp).toList();
        var standing = all.stream()
                .filter(check -> check.state() != Check.State.STALLED
                        || all.stream().noneMatch(later -> later.sameAs(check) && later.runId() > check.runId()));
        var unfinished = checkRuns.read(() -> rows("/commits/" + commit + "/check-suites", "check_suites")).stream()
                .flatMap(List::stream)
                .filter(suite -> ofActions(suite) && Check.State.of(suite) == Check.State.RUNNING)
                .filter(suite -> rows.stream()
                        .noneMatch(row -> suite(row) == suite.path("id").asLong()
                                && Check.State.of(row) != Check.State.PASSED
                                && Check.State.of(row) != Check.State.FAILED))
                .map(suite -> new Check(
                        app(suite),
                        "GitHub Actions",
                        Check.State.RUNNING,
                        Check.time(suite, "updated_at"),
                        "",
                        0,
                        0,
                        false));
        return Stream.concat(standing, unfinished).toList();
    }

    private static Stream<WorkflowRun> current(List<WorkflowRun> runs) {
        return runs.stream().filter(run -> runs.stream().noneMatch(run::replacedBy));
    }

    /** A re-run replaces a job within its suite only, since every workflow reports as the same app. */
    private static Stream<JsonNode> latestRuns(List<JsonNode> rows) {
        return latest(
                rows, row -> app(row).id() + "/" + (ofActions(row) ? suite(row) : 0) + "/" + Json.text(row, "name"));
    }

    private static Stream<JsonNode> latest(List<JsonNode> rows, Function<JsonNode, String> identity) {
        var latest = new LinkedHashMap<String, JsonNode>();
        rows.stream()
                .sorted(Comparator.comparingLong(row -> row.path("id").asLong()))
                .forEach(row -> latest.put(identity.apply(row), row));
        return latest.values().stream();
    }

    private static Check ofApp(JsonNode row) {
        return Check.ofRun(row, app(row), ofActions(row));
    }

    private static Check.Source app(JsonNode row) {
        return new Check.Source("app " + row.path("app").path("id").asLong(), "");
    }

    private static boolean ofActions(JsonNode row) {
        return Json.text(row.path("app"), "slug").equals(ACTIONS);
    }

    private static long suite(JsonNode row) {
        return row.path("check_suite").path("id").asLong();
    }

    private List<JsonNode> rows(String path, String member) {
        return rest.list(path, json -> json.path(member), row -> row);
    }
}
