package orchestrator.engine;

import orchestrator.state.PinnedState;

/** Changes the state once the effects before it have landed. */
public record Pin(PinnedState.Patch changes) implements Bookkeeping {
    @Override
    public void perform(Pass pass) {
        pass.record(changes);
    }
}
