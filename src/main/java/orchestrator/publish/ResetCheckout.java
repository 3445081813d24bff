package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.git.GitFailure;
import orchestrator.state.Park;

/** Puts the checkout on a commit, and throws away what it had beyond that. */
public record ResetCheckout(String commit) implements Effect {
    @Override
    public void perform(Pass pass) {
        var view = pass.view();
        if (!pass.git().history().has(commit)) {
            view.git().fetchBranch();
        }
        try {
            view.git().open();
            pass.worktree().reset(commit);
        } catch (GitFailure e) {
            throw new Blocked(
                    Park.UNREADABLE_WORKTREE,
                    "I could not put the checkout back on %s.\n\n%s"
                            .formatted(commit, view.quoting().output(String.valueOf(e.getMessage()))));
        }
    }
}
