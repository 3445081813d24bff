package orchestrator.publish;

import orchestrator.conversation.Conversation;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.state.Label;

/** Lets the effects after it happen only while the requirements stand and the checkout is clean on the commit. */
public record ProveUnchanged(String commit, String requirements) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        return pass.view().issue().labels().contains(Label.VALIDATING.wireName());
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        var view = pass.view();
        if (!new Conversation(view).requirements().are(requirements)
                || !view.git().open().head().equals(commit)
                || !view.git().tidy()) {
            throw new Overtaken("the issue or the checkout changed on the way to review");
        }
    }
}
