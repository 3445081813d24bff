package orchestrator.daemon.cleanup;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import orchestrator.process.FileLock;
import orchestrator.process.Threads;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The maintenance lock: every poller on the host shares it, and a cleanup must have it alone. */
public final class HostLock {
    private static final Logger LOG = LoggerFactory.getLogger(HostLock.class);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(200);

    private final Path file;
    private final AtomicReference<@Nullable FileLock> share = new AtomicReference<>();

    public HostLock(Path worktreesDir) {
        file = worktreesDir.resolve(".artifact-maintenance.lock");
    }

    /** Takes a poller's share, waiting for as long as a cleanup has the host. */
    public void join() {
        try {
            var taken = FileLock.tryShared(file);
            if (taken.isEmpty()) {
                LOG.info("Waiting for a cleanup to let go of {}", file);
            }
            while (taken.isEmpty()) {
                Threads.sleep(LOOK_AGAIN);
                taken = FileLock.tryShared(file);
            }
            keep(taken.get());
        } catch (UncheckedIOException e) {
            LOG.warn("Polling without the maintenance lock: {}", e.getMessage());
        }
    }

    public void leave() {
        keep(null);
    }

    /** Runs the work with the host to itself, or logs why it cannot. Never waits. */
    public void alone(Runnable work) {
        Optional<FileLock> taken;
        try {
            taken = FileLock.tryExclusive(file);
        } catch (UncheckedIOException e) {
            LOG.warn("Nothing is cleaned, since the maintenance lock does not work: {}", e.getMessage());
            return;
        }
        taken.ifPresentOrElse(
                lock -> {
                    try (lock) {
                        work.run();
                    }
                },
                () -> LOG.info("The cleanup is deferred: a daemon or another cleanup holds {}", file));
    }

    private void keep(@Nullable FileLock lock) {
        Optional.ofNullable(share.getAndSet(lock)).ifPresent(FileLock::close);
    }
}
