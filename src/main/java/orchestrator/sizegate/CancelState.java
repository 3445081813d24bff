package orchestrator.sizegate;

import java.time.Instant;
import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * How far the cancellation of a cycle has got.
 *
 * @param rejected the cycle for which the issue is, or is about to be, labelled rejected
 * @param labelConfirmed whether that label is known to have landed
 * @param restartAccepted the original had accepted a restart, and may have moved the label already
 */
public record CancelState(
        boolean cancelled, Optional<Integer> rejected, boolean labelConfirmed, boolean restartAccepted) {
    private static final Key<Boolean> CANCELLED =
            Key.of("late_cancelled", Boolean.class).removable();
    private static final Key<Instant> CANCELLED_AT =
            Key.time("late_cancelled_at").removable();
    private static final Key<CyclePhase> CANCELLED_IN =
            Key.of("late_cancelled_phase", CyclePhase.class).removable();
    private static final Key<Integer> REJECTED =
            Key.of("late_terminal_cycle_id", Integer.class).removable();
    private static final Key<Boolean> CONFIRMED =
            Key.of("late_terminal_confirmed", Boolean.class).removable();
    private static final Key<Boolean> RESTART =
            Key.of("late_restart_pending", Boolean.class).removable();

    public static CancelState of(HasState holder) {
        var state = holder.state();
        return new CancelState(state.is(CANCELLED), state.get(REJECTED), state.is(CONFIRMED), state.is(RESTART));
    }

    public boolean rejectedFor(Cycle cycle) {
        return rejected.equals(Optional.of(cycle.identity().cycleId()));
    }

    public static Change cancelledAt(Instant now) {
        return Change.all(
                CANCELLED.set(true),
                CANCELLED_AT.set(now),
                Change.given(state -> CANCELLED_IN.put(GateState.of(state).phase())),
                GateState.at(CyclePhase.CANCELLING));
    }

    public static Change rejecting(Cycle cycle) {
        return REJECTED.set(cycle.identity().cycleId());
    }

    public static Change labelLanded() {
        return CONFIRMED.set(true);
    }
}
