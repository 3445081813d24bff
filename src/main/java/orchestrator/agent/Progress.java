package orchestrator.agent;

import java.time.Duration;
import java.util.function.Consumer;
import orchestrator.event.Usage;
import org.jspecify.annotations.Nullable;

/** Tells what a run has come to so far, since a crash of the daemon leaves it no outcome. */
final class Progress {
    /** Adding up the tokens may take a file's reading, so it waits this many times as long as it last took. */
    private static final int REST = 20;

    /** A reading as quick as this earns no wait, so that the last lines of a burst are not missed. */
    private static final Duration QUICK = Duration.ofMillis(2);

    private final Cli cli;
    private final Consumer<Outcome> listener;
    private final long began;
    private long due;
    private @Nullable Usage told;

    Progress(Cli cli, Consumer<Outcome> listener, long began) {
        this.cli = cli;
        this.listener = listener;
        this.began = began;
        due = began;
    }

    static double secondsSince(long nanoTime) {
        return Math.round((System.nanoTime() - nanoTime) / 1e6) / 1e3;
    }

    /** Called after each line of output. */
    void tell() {
        long now = System.nanoTime();
        if (cli.session() == null || cli.astray() || now - due < 0) {
            return;
        }
        var usage = cli.usage();
        long took = System.nanoTime() - now;
        due = took < QUICK.toNanos() ? now : now + REST * took;
        if (!usage.equals(told)) {
            told = usage;
            listener.accept(new Outcome(
                    Ending.INTERRUPTED,
                    "",
                    "",
                    cli.session(),
                    -1,
                    "",
                    null,
                    cli.awaitsTask(),
                    usage,
                    secondsSince(began),
                    null,
                    null,
                    true));
        }
    }
}
