package orchestrator.daemon;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.config.Target;
import orchestrator.daemon.cleanup.Cleanup;
import orchestrator.daemon.cleanup.HostLock;
import orchestrator.daemon.cleanup.Schedule;
import orchestrator.engine.Project;
import orchestrator.engine.Services;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.workflow.Workflow;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The polling loop over all repositories, the upkeep between its ticks, and its clean shutdown. */
public final class Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
    private static final Duration WAIT_FOR_QUIET = Duration.ofSeconds(30);

    /** Every run has a timeout of its own, so an update can afford to wait for the last one. */
    private static final Duration WAIT_FOR_UPDATE = Duration.ofDays(1);

    private final Services services;
    private final Settings settings;
    private final Admission admission;
    private final HostLock host;
    private final Cleanup cleanup;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("poller"));

    private final Runnable afterStop;

    public Daemon(Services services, Function<Target, Project> connect, Workflow workflow, Runnable afterStop) {
        this.afterStop = afterStop;
        this.services = services;
        var configuration = services.configuration();
        settings = configuration.settings();
        host = new HostLock(configuration.worktreesDir());
        cleanup = new Cleanup(services, connect);
        var slots = new Slots(settings.get(Setting.MAX_PARALLEL_ISSUES_GLOBAL));
        admission = new Admission(
                configuration.targets(),
                connect,
                (target, connection) -> new Poller(target, connection, workflow, slots, services.events()));
    }

    /** One tick of every repository. Returns when all their passes have ended. */
    public void once() {
        run(() -> {
            admission.pollers().stream()
                    .map(poller -> threads.submit(poller::once))
                    .toList()
                    .forEach(Threads::await);
            host.leave();
        });
    }

    /** Returns after {@link #stop}, or when all work has ended and a new version is ready to take over. */
    public void poll() {
        run(() -> {
            var update = SelfUpdate.of(services.configuration());
            var loops = new ExecutorCompletionService<Boolean>(threads);
            admission.pollers().forEach(poller -> loops.submit(poller::poll, true));
            loops.submit(() -> upkeep(update), true);
            try {
                Threads.await(loops.take());
            } catch (InterruptedException e) {
                throw new Stopping(e);
            }
        });
    }

    /** Starts nothing more, stops agents and commands, and returns within the grace time whatever is blocked. */
    public void stop() {
        long began = System.nanoTime();
        services.sandbox().stop();
        threads.shutdownNow();
        boolean idle = admission.shutForGood(settings.windDown());
        cleanup.stop(settings.windDown().minusNanos(System.nanoTime() - began));
        if (!idle) {
            LOG.warn("Some passes did not end in time. The next start finishes what they owe");
        }
        services.sandbox().kill();
        admission.schedulers().forEach(Scheduler::close);
        host.leave();
        afterStop.run();
    }

    /** On a thread that {@link #stop} interrupts, once no cleanup has the host. */
    private void run(Runnable work) {
        try {
            Threads.await(threads.submit(() -> {
                join();
                work.run();
            }));
        } catch (Stopping | RejectedExecutionException e) {
            LOG.info("Stopping");
        }
    }

    private void join() {
        host.join();
        if (threads.isShutdown()) {
            host.leave();
            throw new Stopping();
        }
    }

    private void upkeep(Optional<SelfUpdate> update) {
        var schedule = Schedule.of(settings, services.clock(), System::nanoTime);
        while (true) {
            Threads.sleep(settings.get(Setting.POLL_INTERVAL));
            if (update.filter(SelfUpdate::available).isPresent()) {
                LOG.info("A new version is ready. Exiting for it once the running work has ended");
                admission.shut(Duration.ZERO);
                admission.shutForGood(WAIT_FOR_UPDATE);
                return;
            }
            if (schedule.due()) {
                cleanUp(schedule);
            }
        }
    }

    /** Our share of the host is given up only while nothing of ours runs, and is back before anything does. */
    private void cleanUp(Schedule schedule) {
        if (admission.shut(WAIT_FOR_QUIET)) {
            host.leave();
            // On a thread that is never interrupted, so that a deletion once begun is finished.
            Threads.await(Threads.IO.submit(() -> host.alone(() -> {
                if (schedule.begin()) {
                    cleanup.pass(admission.projects());
                }
            })));
            join();
        } else {
            LOG.info("The cleanup is deferred: work is still running");
        }
        admission.reopen();
    }
}
