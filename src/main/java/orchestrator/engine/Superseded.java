package orchestrator.engine;

/** Someone else changed the issue under a pass. What it had decided is dropped, and it starts over from a new reading. */
public final class Superseded extends RuntimeException {
    public Superseded(String what) {
        super(what, null, false, false);
    }
}
