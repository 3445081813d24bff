package orchestrator.daemon;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.event.Events;
import orchestrator.github.Refused;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.workflow.Project;
import orchestrator.workflow.Workflow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves one repository on a thread of its own, so that one that is slow or failing holds up no other. */
final class Poller {
    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
    private static final Duration FOREVER = Duration.ofDays(36_500);

    private final Target target;
    private final Supplier<Project> connection;
    private final Workflow workflow;
    private final Slots slots;
    private final Duration tickInterval;
    private volatile @Nullable Scheduler scheduler;

    Poller(Target target, Supplier<Project> connection, Workflow workflow, Slots slots) {
        this.target = target;
        this.connection = connection;
        this.workflow = workflow;
        this.slots = slots;
        tickInterval = target.settings().get(Setting.POLL_INTERVAL);
    }

    Optional<Scheduler> scheduler() {
        return Optional.ofNullable(scheduler);
    }

    /** One tick: every issue gets its step. */
    void once() {
        attempt(() -> start(true).watch.announceContributions());
        scheduler().ifPresent(passes -> passes.awaitIdle(FOREVER));
    }

    /** Ticks and watches until the thread is interrupted. */
    void poll() {
        var started = new AtomicReference<Started>();
        for (int failures = 0; !attempt(() -> started.set(start(false))); failures++) {
            Threads.sleep(Collections.min(List.of(Duration.ofSeconds(1L << Math.min(8, failures)), tickInterval)));
        }
        poll(requireNonNull(started.get()));
    }

    private record Started(Project project, Scheduler scheduler, Watch watch) {}

    private Started start(boolean once) {
        scheduler().ifPresent(Scheduler::close);
        var project = connection.get();
        var labels = LabelBootstrap.run(project);
        var passes = new Scheduler(project, workflow, slots, once);
        scheduler = passes;
        var watch = new Watch(project, passes);
        watch.start(labels, !once);
        LOG.info("{}: polling", target.slug());
        attempt(new TickReport(project)::emit);
        return new Started(project, passes, watch);
    }

    private void poll(Started started) {
        var watchInterval = target.settings().get(Setting.WATCH_INTERVAL);
        var pause = watchInterval.isZero() ? tickInterval : Collections.min(List.of(watchInterval, tickInterval));
        long began = System.nanoTime();
        attempt(started.watch::announceContributions);
        for (long ticks = 0; ; ) {
            Threads.sleep(pause.minusNanos((System.nanoTime() - began) % pause.toNanos()));
            boolean tickDue =
                    (System.nanoTime() - began + Duration.ofMillis(5).toNanos()) / tickInterval.toNanos() > ticks;
            if (tickDue || !started.project.github().pacing().scarce()) {
                attempt(started.watch::ask);
            }
            started.project
                    .github()
                    .pacing()
                    .quota()
                    .ifPresent(quota ->
                            started.project.services().events().emit(new Events.Origin(target.slug(), 0, null), quota));
            if (tickDue) {
                ticks = (System.nanoTime() - began + Duration.ofMillis(5).toNanos()) / tickInterval.toNanos();
                tick(started, ticks);
            }
        }
    }

    private void tick(Started started, long number) {
        attempt(started.watch::announceContributions);
        attempt(new TickReport(started.project)::emit);
        started.scheduler.wakeStalest();
        if (number % target.settings().get(Setting.DEPENDENCY_POLL_EVERY_N_TICKS) == 0) {
            started.scheduler.wakeAll(issue -> Label.of(issue.labels())
                    .filter(label -> label == Label.BLOCKED || label == Label.UMBRELLA)
                    .isPresent());
        }
        if (number % target.settings().get(Setting.CLOSED_ISSUE_SWEEP_EVERY_N_TICKS) == 0) {
            started.scheduler.wakeAll(issue -> !issue.open());
        }
    }

    private boolean attempt(Runnable work) {
        try {
            work.run();
            return true;
        } catch (Stopping e) {
            throw e;
        } catch (Unavailable | Refused | UncheckedIOException e) {
            LOG.warn("{}: {}", target.slug(), e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("{}: polling failed", target.slug(), e);
        }
        return false;
    }
}
