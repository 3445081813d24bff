package orchestrator.workflow.effect;

import orchestrator.state.PinnedState;
import orchestrator.workflow.Pass;

/** Changes the state once the effects before it have landed. */
public record Pin(PinnedState.Patch changes) implements Effect {
    @Override
    public void perform(Pass pass) {
        pass.state().apply(changes);
    }
}
