package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;

/** Removes a checkout that a read-only agent is done with. One that stays is made anew or cleaned up later. */
public record RemoveCheckout(What what) implements Effect {
    public enum What {
        SCRATCH,
        FOLDER,
        FOLDER_AND_BRANCH
    }

    @Override
    public boolean askedAgainIfLost(View view) {
        return true;
    }

    @Override
    public void perform(Pass pass) {
        switch (what) {
            case SCRATCH -> pass.git().scratchWorktree(pass.number()).remove();
            case FOLDER -> pass.worktree().remove();
            case FOLDER_AND_BRANCH -> pass.worktree().removeWithBranch();
        }
    }
}
