package orchestrator.workflow.effect;

import orchestrator.state.Label;
import orchestrator.workflow.Pass;

/** Lets the effects after it happen only while the requirements stand and the checkout is clean on the commit. */
public record Unchanged(String commit, String requirements) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        return pass.issue().labels().contains(Label.VALIDATING.wireName());
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        if (!pass.conversation().requirements().are(requirements)
                || !pass.checkouts().open().head().equals(commit)
                || !pass.developer().tidy()) {
            throw new Overtaken("the issue or the checkout changed on the way to review");
        }
    }
}
