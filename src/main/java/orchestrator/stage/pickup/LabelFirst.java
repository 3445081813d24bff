package orchestrator.stage.pickup;

import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.engine.Effect;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.Label;

/**
 * Labels a new issue, and leaves its pinned comment to the write that charges the planner's run. It needs no outbox: after a
 * crash the issue is either still new, or like one that a person has labelled.
 */
public record LabelFirst() implements Effect {
    @Override
    public boolean askedAgainIfLost(View view) {
        return true;
    }

    @Override
    public void perform(Pass pass) {
        var view = pass.view();
        var begun = Pickup.begun(view)
                .and(Change.each(view.thread(view.number()), comment -> ReadState.read(Surface.ISSUE, comment.id())));
        MoveLabel.of(view, Label.DECOMPOSING).perform(pass);
        pass.record(begun);
    }
}
