package orchestrator.workflow.effect;

import orchestrator.workflow.Pass;

/** Moves the checkout to a rewrite of its head, if it still stands on that head. */
public record MoveCheckout(String from, String to) implements Effect {
    @Override
    public void perform(Pass pass) {
        var worktree = pass.checkouts().worktree();
        if (!worktree.exists() || !pass.history().has(from) || !pass.history().has(to)) {
            return;
        }
        if (!from.equals(to)) {
            pass.checkouts().open().move(from, to);
        }
        if (worktree.head().equals(to)) {
            // An agent may end a rebase on a detached HEAD, and only the branch outlives the folder.
            worktree.attach();
        }
    }
}
