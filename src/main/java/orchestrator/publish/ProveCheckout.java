package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.state.Park;

/** Follows a push. If the checkout changed meanwhile the push stands, but no later stage may work from it. */
public record ProveCheckout(String commit, Park park) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        var worktree = pass.worktree();
        return !worktree.exists()
                || (worktree.head().equals(commit) && worktree.changes().isEmpty());
    }

    @Override
    public void perform(Pass pass) {
        if (!landed(pass)) {
            pass.record(WaitingPush.over(commit, commit));
            throw new Blocked(
                    park,
                    "I pushed %s, but the checkout is no longer clean on it, so I went no further. Put it back on that commit."
                            .formatted(commit));
        }
    }
}
