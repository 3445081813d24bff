package orchestrator.review;

import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.state.Label;

/** An effect that vouches for a head, so it happens only if a new reading still shows what it was decided on. */
public record WhileApproved(String head, String requirements, Effect effect) implements Effect {
    public static WhileApproved of(View view, String head, Effect effect) {
        return new WhileApproved(head, new Conversation(view).requirements().hash(), effect);
    }

    @Override
    public boolean landed(Pass pass) {
        return effect.landed(pass);
    }

    @Override
    public boolean askedAgainIfLost(View view) {
        return effect.askedAgainIfLost(view);
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        var view = pass.view();
        if (!view.pull().open()
                || !view.pull().head().equals(head)
                || !new Conversation(view).requirements().are(requirements)
                || !Approval.stands(view)) {
            throw new Overtaken("the head, the requirements, the report or the evidence changed");
        }
        effect.perform(pass);
    }

    @Override
    public Optional<Label> movesTo() {
        return effect.movesTo();
    }
}
