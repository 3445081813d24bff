package orchestrator.daemon.cleanup;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.config.Target;
import orchestrator.engine.Claims;
import orchestrator.engine.Project;
import orchestrator.engine.Services;
import orchestrator.event.Events;
import orchestrator.event.TerminalArtifactCleanup;
import orchestrator.event.TerminalArtifactCleanup.Reason;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One pass over every repository's artifacts. It writes no label, comment or pinned state. */
public final class Cleanup {
    private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);

    /** Pollers wait for the host without a deadline, so this is what bounds their wait. */
    private static final Duration LONGEST_HOLD = Duration.ofMinutes(2);

    private final Services services;
    private final Function<Target, Project> connect;
    private final ReentrantLock passing = new ReentrantLock();

    public Cleanup(Services services, Function<Target, Project> connect) {
        this.services = services;
        this.connect = connect;
    }

    /** Connects first, since that may take long, then cleans if the host is free. */
    public void once() {
        var projects = connected();
        new HostLock(services.configuration().worktreesDir()).alone(() -> pass(projects));
    }

    /** Says what a pass would delete and why the rest stays. It needs no lock, so it works beside a daemon. */
    public void preview(Consumer<String> lines) {
        var found = scan(connected());
        for (var artifacts : found) {
            try {
                claimed(artifacts, () -> new Gates(artifacts).prove());
                lines.accept(artifacts + ": would remove " + artifacts.inventory());
            } catch (Kept kept) {
                lines.accept(artifacts + ": stays, since " + kept.getMessage());
            }
        }
        lines.accept("Dry run: nothing was deleted. Issues with a checkout or a branch: " + found.size());
    }

    /** The caller has the host to itself. */
    public void pass(List<Project> projects) {
        passing.lock();
        try {
            var deadline = services.clock().instant().plus(LONGEST_HOLD);
            services.sandbox().checkRunning();
            var found = new ArrayList<>(scan(projects));
            // In a fixed order, those that always stay could use up every pass's time.
            Collections.shuffle(found);
            found.forEach(artifacts -> decide(artifacts, deadline));
            LOG.info("The cleanup is done. Issues with a checkout or a branch: {}", found.size());
        } catch (Stopping e) {
            LOG.info("The cleanup ends early: shutdown began, or it has held the host for 120 s");
        } catch (Claims.Taken e) {
            LOG.info("The cleanup ends early: {}", e.getMessage());
        } finally {
            passing.unlock();
        }
    }

    /** Begins no more deletions, and gives the issue in hand this long to be finished. */
    public void stop(Duration patience) {
        services.sandbox().stop();
        try {
            if (passing.tryLock(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                passing.unlock();
            }
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
    }

    private void decide(Artifacts artifacts, Instant deadline) {
        requireTime(deadline);
        try {
            claimed(artifacts, () -> {
                var teardown = new Teardown(artifacts, new Gates(artifacts).prove());
                requireTime(deadline);
                teardown.run();
                return true;
            });
            report(artifacts, Reason.RECLAIMED, null, artifacts.inventory());
        } catch (Kept kept) {
            report(artifacts, kept.reason, kept.branch, String.valueOf(kept.getMessage()));
        }
    }

    private void requireTime(Instant deadline) {
        services.sandbox().checkRunning();
        if (!services.clock().instant().isBefore(deadline)) {
            throw new Stopping();
        }
    }

    private static void claimed(Artifacts artifacts, Supplier<?> work) {
        Kept.onFailure(Reason.CLAIM_UNREADABLE, null, () -> {
            try {
                return artifacts.project().claims().holding(artifacts.issue(), work);
            } catch (Claims.Taken e) {
                throw new Kept(Reason.ACTIVE_CLAIM, null, "a pass is working on the issue");
            }
        });
    }

    private void report(Artifacts artifacts, Reason reason, @Nullable String branch, String detail) {
        var outcome = reason.outcome();
        LOG.atLevel(outcome == TerminalArtifactCleanup.Outcome.FAILED ? Level.WARN : Level.INFO)
                .log("{}: {} ({}): {}", artifacts, Text.lower(outcome.name()), Text.lower(reason.name()), detail);
        services.events()
                .emit(
                        new Events.Origin(artifacts.project().target().slug(), artifacts.issue(), null),
                        new TerminalArtifactCleanup(outcome, reason, artifacts.layout(), branch));
    }

    private List<Project> connected() {
        return Threads.map(
                        services.configuration().targets(),
                        target -> unlessUnreadable(target, () -> connect.apply(target)))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private static List<Artifacts> scan(List<Project> projects) {
        return Threads.map(projects, project -> unlessUnreadable(project.target(), () -> new Scan(project).artifacts()))
                .stream()
                .flatMap(Optional::stream)
                .flatMap(List::stream)
                .toList();
    }

    private static <T> Optional<T> unlessUnreadable(Target target, Supplier<T> reading) {
        try {
            return Optional.of(Kept.onFailure(Reason.UNPROVEN, null, reading));
        } catch (Kept e) {
            LOG.warn("{}: left out of the cleanup: {}", target.slug(), e.getMessage());
            return Optional.empty();
        }
    }
}
