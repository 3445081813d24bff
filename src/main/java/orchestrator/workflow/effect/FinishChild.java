package orchestrator.workflow.effect;

import orchestrator.github.PullRequest;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.workflow.Finish;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** Ends a child that was closed under a label with no ending of its own, once its pull request is merged. */
public record FinishChild(int child) implements Effect {
    public static boolean due(Pass child) {
        return !child.issue().open()
                && child.label().map(Label::planning).orElse(true)
                && !child.state().has(Late.FROZEN)
                && !child.state().parked(Park.GITHUB_REFUSED)
                && child.findPull()
                        .filter(pull -> pull.state() == PullRequest.State.MERGED)
                        .isPresent();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.noteWrite();
        pass.commitTo(child, other -> due(other) ? new Finish(other).with(other.pull()) : Step.none());
    }
}
