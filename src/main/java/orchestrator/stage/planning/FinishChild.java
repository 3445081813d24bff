package orchestrator.stage.planning;

import orchestrator.delivery.Finish;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.PullRequest;
import orchestrator.sizegate.GateState;
import orchestrator.state.Label;
import orchestrator.state.Park;

/** Ends a child that was closed under a label with no ending of its own, once its pull request is merged. */
public record FinishChild(int child) implements Effect {
    static boolean due(View child) {
        return !child.issue().open()
                && child.label().map(Label::planning).orElse(true)
                && !GateState.of(child).hasCommit()
                && !child.parked(Park.GITHUB_REFUSED)
                && child.findPull()
                        .filter(pull -> pull.state() == PullRequest.State.MERGED)
                        .isPresent();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.readings().noteWrite();
        pass.commitTo(child, other -> due(other) ? new Finish(other).with(other.pull()) : Step.none());
    }
}
