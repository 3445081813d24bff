package orchestrator.daemon;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.workflow.Project;
import orchestrator.workflow.Services;
import orchestrator.workflow.Workflow;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The polling loop over all repositories, and its clean shutdown. */
public final class Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

    private final Services services;
    private final List<Poller> pollers;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("poller"));

    public Daemon(Services services, Function<Target, Project> connect, Workflow workflow) {
        this.services = services;
        var configuration = services.configuration();
        var slots = new Slots(configuration.settings().get(Setting.MAX_PARALLEL_ISSUES_GLOBAL));
        pollers = configuration.targets().stream()
                .map(target -> new Poller(target, () -> connect.apply(target), workflow, slots))
                .toList();
    }

    /** One tick of every repository. Returns when all their passes have ended. */
    public void once() {
        run(Poller::once);
    }

    /** Returns only after {@link #stop}. */
    public void poll() {
        run(Poller::poll);
    }

    /** Starts nothing more, stops agents and commands, and returns within the grace time whatever is blocked. */
    public void stop() {
        var grace = services.configuration().settings().get(Setting.SHUTDOWN_GRACE_SECONDS);
        var deadline =
                Instant.now().plus(grace).minus(Collections.min(List.of(Duration.ofSeconds(5), grace.dividedBy(2))));
        services.sandbox().stop();
        threads.shutdownNow();
        var schedulers =
                pollers.stream().flatMap(poller -> poller.scheduler().stream()).toList();
        schedulers.forEach(scheduler -> scheduler.admit(false));
        if (!schedulers.stream()
                .allMatch(scheduler -> scheduler.awaitIdle(Duration.between(Instant.now(), deadline)))) {
            LOG.warn("Some passes did not end in time. The next start finishes what they owe");
        }
        services.sandbox().kill();
        schedulers.forEach(Scheduler::close);
    }

    private void run(Consumer<Poller> work) {
        try {
            pollers.stream()
                    .map(poller -> threads.submit(() -> work.accept(poller)))
                    .toList()
                    .forEach(Threads::await);
        } catch (Stopping | RejectedExecutionException e) {
            LOG.info("Stopping");
        }
    }
}
