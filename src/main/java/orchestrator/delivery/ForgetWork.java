package orchestrator.delivery;

import orchestrator.engine.Bookkeeping;
import orchestrator.engine.OwnComments;
import orchestrator.engine.Pass;
import orchestrator.run.Ledger;
import orchestrator.run.Session;
import orchestrator.run.Spending;
import orchestrator.split.Descent;
import orchestrator.state.Change;
import orchestrator.state.PinnedState;

/**
 * Empties the pinned state of all but what outlives a restart. It comes after the effects that clear the old work away,
 * which need that state.
 *
 * @param fresh what the new state begins with
 */
public record ForgetWork(PinnedState.Patch fresh) implements Bookkeeping {
    @Override
    public void perform(Pass pass) {
        pass.record(change());
    }

    Change change() {
        return old -> Change.all(
                        OwnComments.keptFrom(old),
                        Spending.keptFrom(old),
                        Ledger.keptFrom(old),
                        Session.keptFrom(old),
                        Descent.keptFrom(old),
                        fresh)
                .apply(PinnedState.BLANK);
    }
}
