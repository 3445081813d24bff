package orchestrator.engine;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import orchestrator.process.Threads;
import org.jspecify.annotations.Nullable;

/** A reading that is taken at most once, and may be started early so that it runs beside others. */
final class Later<T> {
    private final Supplier<T> reading;
    private @Nullable Future<T> taken;

    Later(Supplier<T> reading) {
        this.reading = reading;
    }

    Later<T> start() {
        if (taken == null) {
            taken = Threads.IO.submit(reading::get);
        }
        return this;
    }

    T get() {
        return Threads.await(requireNonNull(start().taken));
    }

    /** Spares the reading. */
    void know(T value) {
        taken = CompletableFuture.completedFuture(value);
    }

    /** Keeps a reading true to a write of ours, if it has been taken. */
    void update(UnaryOperator<T> change) {
        if (taken != null) {
            know(change.apply(get()));
        }
    }
}
