package orchestrator.engine;

import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.state.Park;

/**
 * One change to GitHub, a remote or a checkout, as a value that can be pinned. Its members, and the name that it is
 * registered under, are a stored format: they must stay readable in later releases.
 */
public interface Effect {
    /** After a crash or a lost answer: whether it has happened. If so, what it returned is put into the state. */
    default boolean landed(Pass pass) {
        return false;
    }

    /** Whether the stage would ask for it again if it were lost, so that it needs no outbox. */
    default boolean askedAgainIfLost(View view) {
        return false;
    }

    /** Makes it happen. An effect that cannot tell whether it has landed must be safe to repeat. */
    void perform(Pass pass);

    /** The same for an effect that a dead pass left undone. */
    default void performLate(Pass pass) {
        perform(pass);
    }

    /** The label that it puts the issue under, if it does. */
    default Optional<Label> movesTo() {
        return Optional.empty();
    }

    /** People outrank the outbox: what the effect assumed no longer holds, so it and the rest are dropped. */
    final class Overtaken extends RuntimeException {
        public Overtaken(String why) {
            super(why, null, false, false);
        }
    }

    /** The effect cannot happen yet, and no person is needed. The rest are dropped, and the stage is asked on a later tick. */
    final class Postponed extends RuntimeException {
        public Postponed(String why) {
            super(why, null, false, false);
        }
    }

    /** The effect cannot happen until a person acts. The rest are dropped, and the issue parks with this notice. */
    final class Blocked extends RuntimeException {
        private final Park park;

        public Blocked(Park park, String notice) {
            super(notice, null, false, false);
            this.park = park;
        }

        public Park park() {
            return park;
        }
    }
}
