package orchestrator.demo.github;

import static java.util.stream.Collectors.joining;

import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The workflow runs and commit statuses of a repository on the local GitHub. */
public final class LocalChecks {
    /** Off for a fine-grained token, which has no such permission. */
    public volatile boolean mayReadCheckRuns = true;

    public volatile boolean mayReadActions = true;

    private final Clock clock;
    private final List<LocalRun> runs = new CopyOnWriteArrayList<>();
    private final Map<String, List<LocalCheck>> statuses = new ConcurrentHashMap<>();

    LocalChecks(Clock clock) {
        this.clock = clock;
    }

    /** A new run of the workflow, with no job yet. */
    public LocalRun start(String commit, String workflow) {
        var run = new LocalRun(workflow, commit, clock);
        runs.add(0, run);
        return run;
    }

    /** A status, or a job of the workflow "CI". */
    synchronized void report(String commit, LocalCheck check) {
        if (check.status()) {
            statuses.computeIfAbsent(commit, key -> new CopyOnWriteArrayList<>())
                    .add(check);
        } else {
            runs(commit)
                    .filter(run -> run.workflow.equals("CI"))
                    .findFirst()
                    .orElseGet(() -> start(commit, "CI"))
                    .report(check);
        }
    }

    /** Newest first; of every commit when it is empty. */
    Stream<LocalRun> runs(String commit) {
        return runs.stream().filter(run -> commit.isEmpty() || run.commit.equals(commit));
    }

    List<LocalCheck> statuses(String commit) {
        return statuses.getOrDefault(commit, List.of());
    }

    LocalCheck job(long id) {
        return runs.stream()
                .flatMap(run -> run.jobs().stream())
                .map(LocalRun.Job::check)
                .filter(check -> check.id() == id)
                .findFirst()
                .orElseThrow(HttpRefusal::notFound);
    }

    /** As Actions stores it, with a time on each line. */
    String log(long job) {
        permit(mayReadActions);
        var time = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString().replace("Z", ".0000000Z ");
        return job(job).log().lines().map(line -> time + line + "\n").collect(joining("", "\uFEFF", ""));
    }

    /** Whether the latest job or status of this name has passed. */
    boolean passed(String commit, String name) {
        return Stream.concat(
                        statuses(commit).stream(),
                        runs(commit).flatMap(run -> run.jobs().stream()).map(LocalRun.Job::check))
                .filter(check -> check.name().equals(name))
                .max(Comparator.comparingLong(LocalCheck::id))
                .filter(check -> check.conclusion().equals("success"))
                .isPresent();
    }

    static void permit(boolean allowed) {
        if (!allowed) {
            throw new HttpRefusal(403, "Resource not accessible by personal access token");
        }
    }
}
