package orchestrator.demo.github;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** The local GitHub's answers about checks: statuses, check runs and suites, and Actions. */
record CheckRoutes(Routes routes, LocalChecks checks) {
    private static final Set<String> UNFINISHED = Set.of("queued", "in_progress", "waiting");

    /** Not found for any other route. */
    Routes.Reply read(String route, long id, String commit) {
        LocalChecks.permit(checks.mayReadCheckRuns || !route.contains("/check-"));
        LocalChecks.permit(checks.mayReadActions || !route.startsWith("/actions/"));
        return switch (route) {
            case "/commits/NAME/status" ->
                page("statuses", checks.statuses(commit).stream().map(CheckRoutes::status));
            case "/commits/NAME/check-runs" ->
                page(
                        "check_runs",
                        checks.runs(commit).flatMap(run -> run.jobs().stream().map(job -> checkRun(run, job))));
            case "/commits/NAME/check-suites" ->
                page(
                        "check_suites",
                        Stream.concat(
                                checks.runs(commit).map(run -> ofActions(outcome(run.suite, run.conclusion()))),
                                // An installed app that never reports.
                                Stream.of(outcome(1, "queued")
                                        .set("app", Json.object().put("id", 2).put("slug", "idle")))));
            case "/check-runs/N/annotations" ->
                routes.page(
                        checks.job(id).annotations().stream(),
                        note -> Json.object()
                                .put("path", "README.md")
                                .put("start_line", 1)
                                .put("message", note));
            case "/actions/runs" ->
                page(
                        "workflow_runs",
                        checks.runs(routes.query().getOrDefault("head_sha", ""))
                                .filter(run -> routes.query()
                                        .getOrDefault("status", run.conclusion())
                                        .equals(run.conclusion()))
                                .map(CheckRoutes::run));
            case "/actions/runs/N/jobs" ->
                page(
                        "jobs",
                        checks.runs("")
                                .filter(run -> run.id == id)
                                .flatMap(run -> run.jobs().stream())
                                .map(CheckRoutes::job));
            default -> throw HttpRefusal.notFound();
        };
    }

    private Routes.Reply page(String member, Stream<JsonNode> rows) {
        var all = rows.toList();
        var page = routes.page(all.stream(), row -> row);
        return new Routes.Reply(Json.object().put("total_count", all.size()).set(member, page.json()), page.more());
    }

    private static JsonNode status(LocalCheck status) {
        return Json.object()
                .put("id", status.id())
                .put("context", status.name())
                .put("state", status.conclusion())
                .put("description", status.summary());
    }

    private static JsonNode run(LocalRun run) {
        return outcome(run.id, run.conclusion())
                .put("name", run.workflow)
                .put("workflow_id", run.workflow.hashCode())
                .put("event", run.event)
                .put("head_sha", run.commit)
                .put("check_suite_id", run.suite)
                .put("run_attempt", run.attempt())
                .put("updated_at", run.updated().toString());
    }

    private static ObjectNode job(LocalRun.Job job) {
        return outcome(job.check().id(), job.check().conclusion())
                .put("name", job.check().name())
                .put("started_at", job.at().toString());
    }

    private static JsonNode checkRun(LocalRun run, LocalRun.Job job) {
        var json = job(job);
        json.putObject("check_suite").put("id", run.suite);
        json.putObject("output")
                .put("summary", job.check().summary())
                .put("annotations_count", job.check().annotations().size());
        return ofActions(json);
    }

    private static JsonNode ofActions(ObjectNode json) {
        return json.set("app", Json.object().put("id", 1).put("slug", "github-actions"));
    }

    private static ObjectNode outcome(long id, String conclusion) {
        var word = conclusion.isEmpty() ? "in_progress" : conclusion;
        boolean ended = !UNFINISHED.contains(word);
        return Json.object()
                .put("id", id)
                .put("status", ended ? "completed" : word)
                .put("conclusion", ended ? word : null);
    }
}
