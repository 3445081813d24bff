package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;

/** Moves the checkout from one head to another, if it still stands on the first. Uncommitted work is kept. */
public record MoveCheckout(String from, String to) implements Effect {
    @Override
    public void perform(Pass pass) {
        var worktree = pass.worktree();
        if (!worktree.exists()
                || !pass.git().history().has(from)
                || !pass.git().history().has(to)) {
            return;
        }
        if (!from.equals(to)) {
            pass.view().git().open();
            worktree.move(from, to);
        }
        if (worktree.head().equals(to)) {
            // An agent may end a rebase on a detached HEAD, and only the branch outlives the folder.
            worktree.attach();
        }
    }
}
