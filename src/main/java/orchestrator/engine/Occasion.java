package orchestrator.engine;

/** What a stage may know of the circumstances of its pass. */
public interface Occasion {
    /** Under --once an issue takes one step, and a moved label earns no other. */
    boolean once();

    /** Whether a park that retries by itself has waited long enough. */
    boolean retryDue();

    /** Whether this pass carries on one that had to wait for a slot. */
    boolean resumed();

    /** Whether a listing has shown the issue closed since its last pass, even if it is open again by now. */
    boolean sawClosed();
}
