package orchestrator.stage.planning;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.sizegate.Leftovers;
import orchestrator.split.Family;
import orchestrator.state.Label;

/** Makes a child ready, if it is still only waiting for that. */
public record ReleaseChild(int child) implements Effect {
    /** A blocked child with children of its own waits for them, not for its parent. */
    static boolean waitsForRelease(View child) {
        return child.wears(Label.BLOCKED)
                && child.issue().open()
                && !child.paused()
                && Family.of(child).children().isEmpty();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        if (new Leftovers(pass.view()).supersededPullRevived()) {
            throw new Overtaken("the superseded pull request is in use again");
        }
        pass.readings().noteWrite();
        pass.commitTo(child, other -> waitsForRelease(other) ? Step.none().moveTo(Label.READY) : Step.none());
    }
}
