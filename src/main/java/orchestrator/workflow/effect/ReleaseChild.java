package orchestrator.workflow.effect;

import orchestrator.state.Family;
import orchestrator.state.Label;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.late.Leftovers;

/** Makes a child ready, if it is still only waiting for that. */
public record ReleaseChild(int child) implements Effect {
    /** A blocked child with children of its own waits for them, not for its parent. */
    public static boolean waitsForRelease(Pass child) {
        return child.wears(Label.BLOCKED)
                && child.issue().open()
                && !child.held()
                && child.state().list(Family.CHILDREN).isEmpty();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        if (new Leftovers(pass).supersededPullRevived()) {
            throw new Overtaken("the superseded pull request is in use again");
        }
        pass.noteWrite();
        pass.commitTo(child, other -> waitsForRelease(other) ? Step.none().moveTo(Label.READY) : Step.none());
    }
}
