package orchestrator.sizegate;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.engine.View;

/** Comes before a cycle is retired, so that a close during the write that decided on it still cancels the cycle. */
public record ProveOpen() implements Effect {
    /** Retires the cycle, if it has one. */
    public static Step thenRetire(View view) {
        return (GateState.of(view).hasCycle() ? Step.of(new ProveOpen()) : Step.none())
                .onceLanded(GateState.cycleRetired());
    }

    /** After a crash the decision stands, unless a poll had seen the close by then. */
    @Override
    public boolean landed(Pass pass) {
        return !CancelState.of(pass).cancelled() && !new Closes(pass.view()).recorded();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
    }
}
