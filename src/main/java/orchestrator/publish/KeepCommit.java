package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;

/** Keeps a commit reachable in the daemon's clone, under a ref of its own. Only the outbox of an earlier release has it. */
public record KeepCommit(String ref, String commit) implements Effect {
    @Override
    public void perform(Pass pass) {
        if (pass.git().history().has(commit)) {
            pass.git().setRef(ref, commit);
        }
    }
}
