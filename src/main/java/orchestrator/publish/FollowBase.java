package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;

/** Puts a checkout of which nothing is published on a newer base, or on its rebase onto that base. */
public record FollowBase(String from, String to) implements Effect {
    @Override
    public boolean askedAgainIfLost(View view) {
        return true;
    }

    @Override
    public void perform(Pass pass) {
        new MoveCheckout(from, to).perform(pass);
    }
}
