package orchestrator.engine;

/** What the scheduler grants one pass. */
public interface Turn extends Occasion {
    /** For a look at an issue from outside the scheduler, which runs nothing and wakes nobody. */
    Turn ASIDE = new Turn() {
        @Override
        public boolean once() {
            return true;
        }

        @Override
        public boolean retryDue() {
            return false;
        }

        @Override
        public boolean resumed() {
            return false;
        }

        @Override
        public boolean sawClosed() {
            return false;
        }

        @Override
        public Slot slot(Urgency urgency) {
            throw new NoSlot();
        }

        @Override
        public void wake(int issue) {}
    };

    /** Who gets a free slot first. */
    enum Urgency {
        URGENT,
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

    /** Throws NoSlot when none is free. */
    Slot slot(Urgency urgency);

    /** Asks for a pass over another issue of the repository. */
    void wake(int issue);
}
