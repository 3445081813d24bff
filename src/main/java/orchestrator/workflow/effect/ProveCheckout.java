package orchestrator.workflow.effect;

import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.workflow.Pass;

/** Follows a push. If the checkout changed meanwhile the push stands, but no later stage may work from it. */
public record ProveCheckout(String commit, Park park) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        var worktree = pass.checkouts().worktree();
        return !worktree.exists()
                || (worktree.head().equals(commit) && worktree.changes().isEmpty());
    }

    @Override
    public void perform(Pass pass) {
        if (!landed(pass)) {
            pass.state().set(Late.OWED_PUSH, commit);
            pass.state().set(Late.OWED_PUSH_LEASE, commit);
            throw new Blocked(
                    park,
                    "I pushed %s, but the checkout is no longer clean on it, so I went no further. Put it back on that commit."
                            .formatted(commit));
        }
    }
}
