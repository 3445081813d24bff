package orchestrator.process;

/** The daemon is shutting down, so the work in hand ends here. */
public final class Stopping extends RuntimeException {
    public Stopping() {
        super("shutting down");
    }

    public Stopping(InterruptedException cause) {
        super("shutting down", cause);
    }
}
