package orchestrator.workflow;

/** What the scheduler grants one pass. */
public interface Turn {
    /** Who gets a free slot first. */
    enum Urgency {
        PEOPLE,
        ORDINARY,
        BASE_REFRESH
    }

    /** The right to run one agent, or one list of commands. */
    interface Slot extends AutoCloseable {
        @Override
        void close();
    }

    /** No slot is free. The pass ends with nothing charged, and gets another turn when one is. */
    final class NoSlot extends RuntimeException {
        public NoSlot() {
            super("waiting for a slot", null, false, false);
        }
    }

    /** Under --once an issue takes one step, and a moved label earns no other. */
    boolean once();

    /** Whether a park that retries by itself has waited long enough. */
    boolean retryDue();

    /** Whether this pass carries on one that had to wait for a slot. */
    boolean resumed();

    /** Whether a listing has shown the issue closed since its last pass, even if it is open again by now. */
    boolean sawClosed();

    /** Throws NoSlot when none is free. */
    Slot slot(Urgency urgency);

    /** Asks for a pass over another issue of the repository. */
    void wake(int issue);
}
