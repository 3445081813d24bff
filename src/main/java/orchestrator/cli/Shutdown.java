package orchestrator.cli;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import orchestrator.process.Signals;
import orchestrator.process.Threads;
import org.slf4j.LoggerFactory;

/** Work that runs before any exit, and cannot hold the exit up for longer than the grace time. */
final class Shutdown {
    private static final Duration TO_EXIT = Duration.ofMillis(400);

    private Shutdown() {}

    static void within(Duration grace, Runnable work) {
        Signals.onShutdown(() -> {
            try {
                Threads.IO.submit(work).get(grace.minus(TO_EXIT).toMillis(), TimeUnit.MILLISECONDS);
            } catch (ExecutionException | InterruptedException e) {
                LoggerFactory.getLogger(Shutdown.class).warn("The shutdown was not clean", e);
            } catch (TimeoutException e) {
                // Nothing is logged, since the log may be what is blocked.
            }
        });
    }
}
