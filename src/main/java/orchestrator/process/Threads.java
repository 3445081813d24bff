package orchestrator.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Threads that never keep the JVM alive. */
public final class Threads {
    /** For short waits on pipes and sockets. */
    public static final ExecutorService IO =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), named("io")) {
                @Override
                protected void afterExecute(Runnable work, @Nullable Throwable thrown) {
                    inspect(work);
                }
            };

    private static final int SIDE_BY_SIDE = 8;

    private Threads() {}

    public static ThreadFactory named(String name) {
        var count = new AtomicInteger();
        return work -> {
            var thread = new Thread(work, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }

    /** The work's result for each item, in their order. A few are worked on at a time. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
        var pool = Executors.newFixedThreadPool(SIDE_BY_SIDE, named("each"));
        try {
            return items.stream().map(item -> pool.submit(() -> work.apply(item))).toList().stream()
                    .map(Threads::await)
                    .toList();
        } finally {
            pool.shutdownNow();
        }
    }

    /** The future's value, or the exception that its work threw. */
    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw new Stopping(e);
        } catch (ExecutionException e) {
            throw cause(e);
        }
    }

    public static <T> T await(Future<T> future, Duration patience) throws TimeoutException {
        try {
            return future.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw new Stopping(e);
        } catch (ExecutionException e) {
            throw cause(e);
        }
    }

    /**
     * For a failure that is about to be handled. After running out of memory no thread can be trusted to have finished what
     * it began, so that counts as uncaught, which ends the daemon.
     */
    public static void crashIfOutOfMemory(Throwable failure) {
        for (var cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                var thread = Thread.currentThread();
                thread.getUncaughtExceptionHandler().uncaughtException(thread, cause);
            }
        }
    }

    /** A future keeps its failure to itself, and nobody may ever ask for it. */
    private static void inspect(Runnable work) {
        if (work instanceof Future<?> future && future.isDone() && !future.isCancelled()) {
            try {
                future.get();
            } catch (ExecutionException e) {
                crashIfOutOfMemory(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static RuntimeException cause(ExecutionException e) {
        crashIfOutOfMemory(e);
        if (e.getCause() instanceof IOException failure) {
            return new UncheckedIOException(failure);
        }
        return e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
    }

    /** Waits on a monitor that the caller holds until the condition is met. False when the time ran out. */
    public static boolean await(Object monitor, Duration patience, BooleanSupplier condition) {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(monitor, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
        return condition.getAsBoolean();
    }

    /** A timer that forgets what is cancelled. */
    public static ScheduledExecutorService timer(String name) {
        var timer = new ScheduledThreadPoolExecutor(1, named(name)) {
            @Override
            protected void afterExecute(Runnable work, @Nullable Throwable thrown) {
                inspect(work);
            }
        };
        timer.setRemoveOnCancelPolicy(true);
        return timer;
    }

    public static void sleep(Duration time) {
        try {
            TimeUnit.MILLISECONDS.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
    }
}
