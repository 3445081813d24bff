package orchestrator.stage.conflict;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.git.Worktree;
import orchestrator.state.Park;

/** Rebases the checkout as far as its first conflict, and leaves that open for the developer. */
public record BeginRebase(String head, String base, String upstream) implements Effect {
    @Override
    public boolean askedAgainIfLost(View view) {
        return true;
    }

    @Override
    public void perform(Pass pass) {
        var worktree = pass.worktree();
        if (!worktree.rebasing()
                && worktree.head().equals(head)
                && worktree.rebase(base, upstream) instanceof Worktree.Rebase.Failed failed) {
            worktree.abortRebase();
            throw new Blocked(Park.REBASE_FAILED_NO_FILES, failure(pass.view(), failed));
        }
    }

    static String failure(View view, Worktree.Rebase.Failed failed) {
        return "The rebase failed with no conflicted file:\n\n" + view.quoting().output(failed.reason());
    }
}
