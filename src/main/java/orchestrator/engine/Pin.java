package orchestrator.engine;

import orchestrator.state.PinnedState;

/** Changes the state once the effects before it have landed. */
public record Pin(PinnedState.Patch changes) implements Effect {
    @Override
    public void perform(Pass pass) {
        pass.record(changes);
    }
}
