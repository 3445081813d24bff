package orchestrator.sizegate;

import orchestrator.engine.View;
import orchestrator.state.Markers;

/** A close cancels a cycle for good. Its receipt is a comment, so that a poll can leave it while a pass has the issue. */
public record Closes(View view) {
    /** Whether the issue was closed on its present cycle, even if it is open again by now. */
    public boolean seen() {
        boolean hadCommit =
                view.found().filter(state -> GateState.of(state).hasCommit()).isPresent();
        boolean listed = view.occasion().sawClosed()
                && GateState.of(view).hasCommit()
                && (hadCommit || !view.closedBeforeThePass());
        // After a restart only a receipt can say of which cycle a close was.
        return recorded() || (listed && Cycle.of(view).isPresent() && !restarted());
    }

    public boolean recorded() {
        return Cycle.of(view)
                .flatMap(cycle -> view.said(view.number(), cycle.closeReceipt()))
                .isPresent();
    }

    /** Whether a close that a poll has just seen cancels a cycle. */
    public boolean toBeRecorded() {
        return Cycle.of(view)
                        .filter(cycle -> cycle.status() != Cycle.Status.CANCELLED && !cycle.overtaken(view::pull))
                        .isPresent()
                && (!restarted() || !view.issue().open());
    }

    private boolean restarted() {
        return view.said(view.number(), Markers.RESERVED + "late-restart:issue=" + view.number() + ":")
                .isPresent();
    }
}
