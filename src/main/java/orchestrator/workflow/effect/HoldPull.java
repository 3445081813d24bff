package orchestrator.workflow.effect;

import orchestrator.github.Refused;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Pass;

/**
 * Swaps the description of the pull request that the late cycle holds for the notice not to merge it, or swaps it back.
 * Both texts are in the state. Whatever a person wrote there meanwhile is never overwritten.
 */
public record HoldPull(boolean held) implements Effect {
    /** A cancelled cycle asks for this on every pass until it is done. */
    @Override
    public boolean onRecord(Pass pass) {
        return pass.state().is(Late.CANCELLED);
    }

    @Override
    public void perform(Pass pass) {
        LateCycle.of(pass.state()).ifPresent(cycle -> {
            if (cycle.status() != LateCycle.Status.CANCELLED) {
                pass.lookAgain();
            }
            cycle.hold().ifPresent(hold -> swap(pass, cycle, hold));
        });
    }

    private void swap(Pass pass, LateCycle cycle, Late.Hold hold) {
        var github = pass.project().github();
        var pull = github.pull(hold.number());
        var wanted = held ? cycle.holdNotice() : hold.body();
        if (pull.body().equals(wanted)
                || !(pull.body().equals(hold.body()) || cycle.holdNotices().contains(pull.body()))) {
            return;
        }
        try {
            pass.noteWrite();
            github.describePull(hold.number(), wanted);
        } catch (Refused e) {
            // A notice on a pull request that has ended misleads nobody.
            if (pull.open()) {
                throw ClosePull.refused(pass, hold.number(), e, Park.LATE_PLAN_PR_HOLD_FAILED, "plan_pr_hold_failed");
            }
        }
    }
}
