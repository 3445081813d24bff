package orchestrator.workflow.effect;

import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Closes;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** Comes before a late cycle is retired, so that a close during the write that decided on it still cancels the cycle. */
public record ProveOpen() implements Effect {
    /** After a crash the decision stands, unless a poll had seen the close by then. */
    @Override
    public boolean landed(Pass pass) {
        return !pass.state().is(Late.CANCELLED) && !Closes.seen(pass, false);
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
    }

    /** Retires the cycle, if it has one. */
    public static Step thenRetire(Pass pass) {
        return (pass.state().has(Late.IDENTITY) ? Step.none().then(new ProveOpen()) : Step.none())
                .pin(LateCycle::retire);
    }
}
