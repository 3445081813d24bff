package orchestrator.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.daemon.intake.LabelBootstrap;
import orchestrator.daemon.intake.Scope;
import orchestrator.engine.Peers;
import orchestrator.engine.Project;
import orchestrator.event.Events;
import orchestrator.git.KeptWork;
import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.workflow.Community;
import orchestrator.workflow.Workflow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves one repository on a thread of its own, so that one that is slow or failing holds up no other. */
final class Poller {
    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
    private static final Duration FOREVER = Duration.ofDays(36_500);
    private static final int TICKS_BETWEEN_LISTINGS = 60;

    private record Connected(
            Project project, Scope scope, LabelBootstrap labels, Scheduler scheduler, Community community) {}

    private final Target target;
    private final Supplier<Project> connection;
    private final Workflow workflow;
    private final Slots slots;
    private final HealthReport health;
    private final Duration tickInterval;
    private volatile @Nullable Connected connected;

    /** The warnings of this tick, so that an outage is logged once a tick and not at every watch. */
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    Poller(Target target, Supplier<Project> connection, Workflow workflow, Slots slots, Events events) {
        this.target = target;
        this.connection = connection;
        this.workflow = workflow;
        this.slots = slots;
        health = new HealthReport(target, events);
        tickInterval = target.settings().get(Setting.POLL_INTERVAL);
    }

    /** Whether a failure comes from outside, so that its message says all that there is to say. */
    static boolean mayPass(Throwable failure) {
        return failure instanceof Unavailable || failure instanceof Refused || failure instanceof UncheckedIOException;
    }

    /** Empty until GitHub has first answered; the same one from then on. */
    Optional<Scheduler> scheduler() {
        return Optional.ofNullable(connected).map(Connected::scheduler);
    }

    /** One tick: every issue gets its step. */
    void once() {
        attempt(() -> health.asking(false, () -> start(true)));
        Optional.ofNullable(connected).ifPresent(parts -> {
            parts.scheduler.awaitIdle(FOREVER);
            actForBusyIssues(parts);
            attempt(new TickReport(parts.project)::tick);
        });
    }

    /** Ticks and watches until the thread is interrupted. */
    void poll() {
        var watch = new AtomicReference<Watch>();
        health.starting();
        for (int failures = 0; !attempt(() -> health.asking(true, () -> watch.set(start(false)))); failures++) {
            Threads.sleep(Collections.min(List.of(Duration.ofSeconds(1L << Math.min(8, failures)), tickInterval)));
            warned.clear();
        }
        // A report may have to fetch, which must not hold up the watch.
        var reporter = Threads.timer("report");
        try {
            var report = new TickReport(requireNonNull(connected).project);
            var unused = reporter.scheduleWithFixedDelay(
                    () -> attempt(() -> report.tick(requireNonNull(watch.get())::baseTip)),
                    0,
                    tickInterval.toMillis(),
                    TimeUnit.MILLISECONDS);
            poll(requireNonNull(connected), requireNonNull(watch.get()), report);
        } finally {
            reporter.shutdownNow();
        }
    }

    private Watch start(boolean once) {
        var parts = requireNonNullElseGet(connected, () -> connect(once));
        connected = parts;
        var project = parts.project;
        var watch = new Watch(
                target,
                project.github(),
                parts.scope,
                parts.scheduler,
                issue -> project.git().hasWorktree(issue.number()),
                parts.community::listed);
        if (!once) {
            parts.scheduler.makeRoundsWhile(() -> project.github().pacing().plentiful());
        }
        watch.start(parts.labels.names(), once ? 0 : targets(project).size());
        LOG.info("{}: polling", target.slug());
        attempt(parts.community::sweep);
        return watch;
    }

    private Connected connect(boolean once) {
        var project = connection.get();
        // Of hosts that start together, one sets the labels up and the others find them.
        return project.claims().peers().exclusively(Peers.Purpose.LABELS, 0, () -> connect(project, once));
    }

    private Connected connect(Project project, boolean once) {
        var scope = Scope.establish(
                target.settings(), project.github(), project.services().clock().instant());
        var labels = LabelBootstrap.run(project, scope.tracker());
        var scheduler = new Scheduler(
                target,
                (number, turn) -> health.passing(number, () -> workflow.pass(project, scope, number, turn)),
                slots,
                project.services().clock(),
                once);
        var peers = project.claims().peers();
        peers.serve(scheduler.sharedWith(peers), () -> new KeptWork(project.git()).checkedOut());
        return new Connected(project, scope, labels, scheduler, new Community(project));
    }

    private void poll(Connected parts, Watch watch, TickReport report) {
        var github = parts.project.github();
        var targets = targets(parts.project);
        // Repositories take turns at what is done seldom, so that it never comes in one burst.
        int turn = targets.indexOf(target);
        wakeFailing(parts);
        // Every pull request's pass needs them, and the first should not have to wait.
        attempt(() -> github.merging().rules(target.baseBranch()));
        long began = System.nanoTime();
        boolean choresDue = false;
        for (long round = turn + 1L, ticks = 0, lastDue = 0; ; round++) {
            attempt(report::quota);
            var cadence = Cadence.of(
                    target.settings(), targets.size() * github.pacing().hosts());
            var pause = cadence.pause();
            Threads.sleep(pause.minusNanos((System.nanoTime() - began) % pause.toNanos())
                    .plusMillis(1));
            long due = (System.nanoTime() - began) / tickInterval.toNanos();
            boolean thorough = round % cadence.thoroughEvery() == 0;
            choresDue |= thorough;
            if (due > lastDue || !github.pacing().scarce()) {
                attempt(() -> health.asking(true, () -> {
                    // A host that is paused says so, and asks nothing.
                    parts.project.services().sandbox().checkRunning();
                    watch.ask(thorough);
                }));
                actForBusyIssues(parts);
            }
            parts.scheduler.makeRoundsWhile(() -> github.pacing().plentiful());
            if (due > lastDue) {
                lastDue = due;
                tick(parts, ++ticks, choresDue);
                choresDue = false;
                if ((ticks + turn) % TICKS_BETWEEN_LISTINGS == 0) {
                    attempt(watch::listAgain);
                }
            }
        }
    }

    private static List<Target> targets(Project project) {
        return project.services().configuration().targets();
    }

    private void actForBusyIssues(Connected parts) {
        parts.scheduler
                .unrecordedCloses(number -> Workflow.noteClose(parts.project, number))
                .forEach(this::attempt);
        parts.scheduler
                .takeCommentedWhileBusy()
                .forEach(number -> attempt(() -> Workflow.showSeen(parts.project, number)));
    }

    private void tick(Connected parts, long number, boolean choresDue) {
        warned.clear();
        attempt(parts.community::sweep);
        attempt(parts.labels::carryOn);
        if (choresDue) {
            parts.scheduler.wakeStalest();
            wakeFailing(parts);
        }
        if (number % target.settings().get(Setting.DEPENDENCY_POLL_EVERY_N_TICKS) == 0) {
            parts.scheduler.wakeAll(Poller::waitsForOthers);
        }
        if (number % target.settings().get(Setting.CLOSED_ISSUE_SWEEP_EVERY_N_TICKS) == 0) {
            parts.scheduler.wakeAll(issue -> !issue.open());
        }
    }

    /** A check's result moves no pull request up the watched lists. */
    private void wakeFailing(Connected parts) {
        attempt(() -> parts.project
                .github()
                .merging()
                .newlyFailing()
                .forEach(pull -> parts.scheduler.touched(pull, Set.of())));
    }

    private static boolean waitsForOthers(Issue issue) {
        return Label.of(issue.labels())
                .filter(label -> label == Label.BLOCKED || label == Label.UMBRELLA)
                .isPresent();
    }

    private boolean attempt(Runnable work) {
        try {
            work.run();
            return true;
        } catch (Stopping e) {
            throw e;
        } catch (RuntimeException | StackOverflowError e) {
            if (!mayPass(e)) {
                LOG.error("{}: polling failed", target.slug(), e);
            } else if (warned.add(String.valueOf(e.getMessage()))) {
                LOG.warn("{}: {}", target.slug(), e.getMessage());
            }
        }
        return false;
    }
}
