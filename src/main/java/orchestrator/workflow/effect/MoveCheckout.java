package orchestrator.workflow.effect;

import orchestrator.workflow.Pass;

/** Moves the checkout to a rewrite of its head, if it still stands on that head. */
public record MoveCheckout(String from, String to) implements Effect {
    @Override
    public void perform(Pass pass) {
        var worktree = pass.checkouts().worktree();
        if (!from.equals(to)
                && worktree.exists()
                && pass.history().has(from)
                && pass.history().has(to)) {
            pass.checkouts().open().move(from, to);
        }
    }
}
