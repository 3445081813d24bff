package orchestrator.legacy;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;

/** The first release stored this ahead of a rebase's push. That push now makes the check itself. */
public record ResumeRebase() implements Effect {
    @Override
    public void perform(Pass pass) {}
}
