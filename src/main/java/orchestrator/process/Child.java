package orchestrator.process;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One supervised process group. Nothing of it is left when supervision returns. */
public final class Child {
    private static final Logger LOG = LoggerFactory.getLogger(Child.class);
    private static final int SIGKILL = 9;
    private static final int SIGTERM = 15;
    private static final long LOOK_MILLIS = 100;
    private static final long GRACE_MILLIS = 2000;

    /** Who ended a child. */
    public enum Cause {
        ITSELF,
        /** It ran out of time, or its watcher gave up on it. */
        OVERDUE,
        SHUTDOWN
    }

    /** How a child ended, with the end of its standard error. */
    public record Exit(int status, Cause cause, String errors) {
        public Exit interrupted() {
            return new Exit(status, Cause.SHUTDOWN, errors);
        }
    }

    private final Process process;
    private final boolean confined;
    private final @Nullable Process watcher;
    private final Set<ProcessHandle> descendants = ConcurrentHashMap.newKeySet();

    /** Without bubblewrap, a shell on a pipe from us kills the group if we die. */
    Child(Process process, boolean confined) throws IOException {
        this.confined = confined;
        this.process = process;
        try {
            watcher = confined ? null : watch(process);
        } catch (IOException e) {
            killGroup(process);
            throw e;
        }
    }

    Exit supervise(Command command, Command.Reader reader, BooleanSupplier overdue) {
        var errors = new Tail();
        var drained = Stream.<Callable<?>>of(() -> errors.drain(process.getErrorStream()), () -> {
                    try (var output = process.getInputStream()) {
                        reader.read(output);
                        return true;
                    }
                })
                .<Future<?>>map(Threads.IO::submit)
                .toList();
        command.feed(process);
        long deadline = System.nanoTime() + command.timeout().toNanos();
        var cause = Cause.ITSELF;
        try {
            while (cause == Cause.ITSELF && !process.waitFor(LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
                if (System.nanoTime() - deadline > 0 || overdue.getAsBoolean()) {
                    cause = Cause.OVERDUE;
                    stop();
                }
            }
            kill();
            int status = process.waitFor();
            for (var stream : drained) {
                awaitEnd(stream);
            }
            return new Exit(status, cause, errors.text());
        } catch (InterruptedException e) {
            kill();
            throw new Stopping(e);
        }
    }

    /** Asks the program to end, and gives it a moment. */
    private void stop() throws InterruptedException {
        process.descendants().forEach(descendants::add);
        if (confined) {
            // Not bubblewrap itself, whose death would leave the program no time to clean up.
            descendants.forEach(ProcessHandle::destroy);
        } else {
            Libc.C.kill((int) -process.pid(), SIGTERM);
        }
        if (!process.waitFor(GRACE_MILLIS, TimeUnit.MILLISECONDS) && confined) {
            // From the inside, so that bubblewrap's end tells us that nothing there still runs.
            process.children().forEach(ProcessHandle::destroyForcibly);
            process.waitFor(5 * GRACE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    void kill() {
        if (process.isAlive()) {
            process.descendants().forEach(descendants::add);
        }
        killGroup(process);
        // Those that started a session of their own are outside the group.
        descendants.forEach(ProcessHandle::destroyForcibly);
        if (watcher != null) {
            watcher.destroyForcibly();
        }
    }

    private static void killGroup(Process leader) {
        // The leader first: just after its start it has no group of its own yet.
        leader.toHandle().destroyForcibly();
        Libc.C.kill((int) -leader.pid(), SIGKILL);
    }

    /** A stray grandchild may hold the pipe open, so the wait is bounded. */
    private static void awaitEnd(Future<?> stream) throws InterruptedException {
        try {
            stream.get(5 * GRACE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("The output of a child process was not read to its end: {}", e.toString());
            stream.cancel(true);
        }
    }

    private static Process watch(Process group) throws IOException {
        var builder = new ProcessBuilder(
                "setsid",
                "/bin/sh",
                "-c",
                "read -r line; kill -TERM -$0; sleep 1; kill -KILL -$0",
                Long.toString(group.pid()));
        builder.environment().keySet().retainAll(Set.of("PATH"));
        return builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
