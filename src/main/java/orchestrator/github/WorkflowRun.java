package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** One run of an Actions workflow. Its jobs are the check runs of one check suite. */
record WorkflowRun(long id, long suite, Check.Source source, String event, Check.State state, Instant since) {
    static WorkflowRun of(JsonNode run) {
        return new WorkflowRun(
                run.path("id").asLong(),
                run.path("check_suite_id").asLong(),
                new Check.Source("workflow " + run.path("workflow_id").asLong(), Json.text(run, "name")),
                Json.text(run, "event"),
                Check.State.of(run),
                Check.time(run, "updated_at"));
    }

    /** Whether the other is a later run of the same workflow, for the same event. */
    boolean replacedBy(WorkflowRun other) {
        return other.id > id && other.source.id().equals(source.id()) && other.event.equals(event);
    }

    /** The jobs, and the run itself where they don't show its state: a job that has yet to start is listed nowhere. */
    Stream<Check> with(List<Check> jobs) {
        boolean shown = state == Check.State.PASSED
                || jobs.stream()
                        .anyMatch(job -> state == Check.State.RUNNING
                                ? job.state() == state
                                : job.state() != Check.State.PASSED);
        // A run that fails with no failed job could not start, and has no log to work from.
        var own = new Check(
                source, "", state == Check.State.FAILED ? Check.State.STALLED : state, since, "", 0, 0, false);
        return Stream.concat(jobs.stream(), shown ? Stream.empty() : Stream.of(own));
    }
}
