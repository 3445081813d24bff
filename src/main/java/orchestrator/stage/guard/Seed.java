package orchestrator.stage.guard;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.engine.OwnComments;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.split.SplitReceipt;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** A split's child runs no stage until its pinned state is what the split was to give it. */
public final class Seed implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        var receipt = SplitReceipt.in(view.issue().body())
                .filter(found -> view.github().wrote(view.issue().author()));
        if (aboutToBeSeeded(view, receipt)) {
            return Step.none().waitingFor("its parent");
        }
        if (receipt.isEmpty() || view.label().filter(Label::ended).isPresent()) {
            return rest.apply(view);
        }
        var noticeReceipt = Markers.receipt("seed " + view.number());
        if (receipt.get().matches(view)) {
            boolean parkedHere = view.parked()
                    && view.thread(view.number()).stream()
                            .filter(OwnComments.of(view)::has)
                            .reduce((earlier, later) -> later)
                            .filter(last -> last.body().contains(noticeReceipt))
                            .isPresent();
            return view.after(Parking.lifted().onlyIf(parkedHere), rest);
        }
        return view.parked()
                ? Step.none()
                : Step.park(
                        Park.LINEAGE_UNPROVED,
                        "This issue is a sub-issue of #%d, but my pinned comment here does not say so in full, so nothing runs."
                                .formatted(receipt.get().parent()),
                        "Restore that comment from its edit history, or close this issue. A reply changes nothing.\n\n"
                                + noticeReceipt);
    }

    /** A split creates all its children before it seeds any, and nothing runs under their label anyway. */
    private static boolean aboutToBeSeeded(View view, Optional<SplitReceipt> receipt) {
        return view.wears(Label.BLOCKED)
                && !view.hasPinnedComment()
                && view.github().wrote(view.issue().author())
                && view.issue().body().contains(Markers.RESERVED)
                && receipt.map(SplitReceipt::parent).stream()
                        .allMatch(parent -> view.github().issue(parent).isPresent()
                                && view.other(parent).hasOutbox());
    }
}
