package orchestrator.workflow.effect;

import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Pass;

/**
 * Swaps the description of the pull request that the late cycle holds for the notice not to merge it, or swaps it back.
 * Both texts are in the state. Whatever a person wrote there meanwhile is never overwritten.
 */
public record HoldPull(boolean held) implements Effect {
    @Override
    public void perform(Pass pass) {
        LateCycle.of(pass.state())
                .ifPresent(cycle -> cycle.hold().ifPresent(hold -> {
                    var github = pass.project().github();
                    var now = github.pull(hold.number()).body();
                    var wanted = held ? cycle.holdNotice() : hold.body();
                    if (!now.equals(wanted)
                            && (now.equals(hold.body()) || cycle.holdNotices().contains(now))) {
                        github.describePull(hold.number(), wanted);
                        pass.noteWrite();
                    }
                }));
    }
}
