package orchestrator.workflow.effect;

import java.util.Optional;
import orchestrator.state.Key;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.workflow.Pass;

/** Goes ahead of an automatic rebase's push, and acts only when a later pass has to finish that push. */
public record ResumeRebase(String commit) implements Effect {
    /** Set only by such a pass: whether it found the rebase on the remote already. */
    public static final Key<Boolean> FOUND =
            Key.of("base_rebase_found", Boolean.class).removable();

    @Override
    public boolean landed(Pass pass) {
        var state = pass.state();
        boolean pushing = !state.parked() && !state.has(Late.FROZEN);
        if (pushing && pass.issue().open() && pass.pull().open()) {
            boolean found = pass.project().github().tip(pass.branch()).equals(Optional.of(commit));
            if (!found
                    && pass.checkouts().worktree().exists()
                    && !pass.developer().tidy()) {
                throw new Blocked(
                        Park.AUTO_BASE_REBASE_PUSH_FAILED,
                        "I did not push the rebase %s, since the checkout is no longer clean. Its changes are untouched."
                                .formatted(commit));
            }
            state.set(FOUND, found);
        }
        return true;
    }

    @Override
    public void perform(Pass pass) {
        // The pass that made the rebase has only just proved the checkout.
    }
}
