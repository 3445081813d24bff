package orchestrator.sizegate;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.github.Refused;
import orchestrator.state.Park;

/**
 * Swaps the description of the pull request that the cycle holds for the notice not to merge it, or swaps it back.
 * Both texts are in the state. Whatever a person wrote there meanwhile is never overwritten.
 */
public record HoldPull(boolean held) implements Effect {
    /** A cancelled cycle asks for this on every pass until it is done. */
    @Override
    public boolean askedAgainIfLost(View view) {
        return CancelState.of(view).cancelled();
    }

    @Override
    public void perform(Pass pass) {
        Cycle.of(pass).ifPresent(cycle -> {
            if (cycle.status() != Cycle.Status.CANCELLED) {
                pass.lookAgain();
            }
            cycle.hold().ifPresent(hold -> swap(pass, cycle, hold));
        });
    }

    private void swap(Pass pass, Cycle cycle, HeldPull hold) {
        var github = pass.github();
        var pull = github.pull(hold.number());
        var wanted = held ? cycle.holdNotice() : hold.body();
        if (pull.body().equals(wanted)
                || !(pull.body().equals(hold.body()) || cycle.holdNotices().contains(pull.body()))) {
            return;
        }
        try {
            pass.readings().noteWrite();
            github.describePull(hold.number(), wanted);
        } catch (Refused e) {
            // A notice on a pull request that has ended misleads nobody.
            if (pull.open()) {
                throw ClosePull.refused(pass, hold.number(), e, Park.LATE_PLAN_PR_HOLD_FAILED, "plan_pr_hold_failed");
            }
        }
    }
}
