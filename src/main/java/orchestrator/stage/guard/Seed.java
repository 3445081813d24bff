package orchestrator.stage.guard;

import java.util.Optional;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.SplitReceipt;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** A split's child runs no stage until its pinned state is what the split was to give it. */
public final class Seed implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        var state = pass.state();
        var receipt = SplitReceipt.in(pass.issue().body())
                .filter(found -> pass.project().github().wrote(pass.issue().author()));
        if (aboutToBeSeeded(pass, receipt)) {
            return Optional.of(Step.none().waitingFor("its parent"));
        }
        if (receipt.isEmpty() || pass.label().filter(Label::ended).isPresent()) {
            return Optional.empty();
        }
        var noticeReceipt = Markers.receipt("seed " + pass.number());
        boolean heldHere = state.parked()
                && pass.thread(pass.number()).stream()
                        .filter(comment -> state.list(Keys.OWN_COMMENTS).contains(comment.id()))
                        .reduce((earlier, later) -> later)
                        .filter(last -> last.body().contains(noticeReceipt))
                        .isPresent();
        if (receipt.get().matches(state)) {
            if (heldHere) {
                state.unpark();
            }
            return Optional.empty();
        }
        return Optional.of(
                state.parked()
                        ? Step.none()
                        : pass.parks()
                                .park(
                                        Park.LINEAGE_UNPROVED,
                                        "This issue is a child of #%d, but my pinned comment here does not say so in full, so nothing runs."
                                                .formatted(receipt.get().parent()),
                                        "Restore that comment from its edit history, or close this issue. A reply changes nothing.\n\n"
                                                + noticeReceipt));
    }

    /** A split creates all its children before it seeds any, and nothing runs under their label anyway. */
    private static boolean aboutToBeSeeded(Pass pass, Optional<SplitReceipt> receipt) {
        var github = pass.project().github();
        return pass.wears(Label.BLOCKED)
                && !pass.hasPinnedComment()
                && github.wrote(pass.issue().author())
                && pass.issue().body().contains(Markers.RESERVED)
                && receipt.map(SplitReceipt::parent).stream()
                        .allMatch(parent -> github.issue(parent).isPresent()
                                && pass.other(parent).owesEffects());
    }
}
