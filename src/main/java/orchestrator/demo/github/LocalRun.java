package orchestrator.demo.github;

import java.time.Clock;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One run of an Actions workflow on the local GitHub, which is also a check suite. A job shows once it is reported. */
public final class LocalRun {
    final long id = LocalRepository.newId();
    final long suite = LocalRepository.newId();
    final String workflow;
    final String commit;
    public volatile String event = "pull_request";

    /** Overrides what its jobs add up to: a status such as `queued`, or a conclusion such as `startup_failure`. */
    public volatile String outcome = "";

    private final Clock clock;
    private final Map<String, Job> jobs = new LinkedHashMap<>();
    private int attempt = 1;
    private Instant updated;

    record Job(LocalCheck check, Instant at) {}

    LocalRun(String workflow, String commit, Clock clock) {
        this.workflow = workflow;
        this.commit = commit;
        this.clock = clock;
        updated = clock.instant();
    }

    /** A job of the same name again is a re-run, and replaces it. */
    public synchronized LocalRun report(LocalCheck job) {
        updated = clock.instant();
        attempt += jobs.put(job.name(), new Job(job, updated)) == null ? 0 : 1;
        return this;
    }

    synchronized List<Job> jobs() {
        return List.copyOf(jobs.values());
    }

    synchronized int attempt() {
        return attempt;
    }

    synchronized Instant updated() {
        return updated;
    }

    /** As a job's conclusion: empty while it runs. */
    String conclusion() {
        var ofJobs = jobs().stream().map(job -> job.check.conclusion()).toList();
        return outcome.isEmpty()
                ? Stream.of("", "waiting", "failure", "timed_out", "cancelled", "action_required", "stale")
                        .filter(ofJobs::contains)
                        .findFirst()
                        .orElse(ofJobs.isEmpty() ? "queued" : "success")
                : outcome;
    }
}
