package orchestrator.legacy;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.review.FixRound;
import orchestrator.review.ReportState;
import orchestrator.review.ReviewState;
import orchestrator.stage.Guard;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Park;

/** Acts on the keys that only say that a move to validating is still to be made. */
public final class UnmadeMoves implements Guard {
    private static final Key<Boolean> FROM_IN_REVIEW = Key.of("in_review_handoff_pending", Boolean.class);
    private static final Key<Boolean> FIX_SETTLED = Key.of("fixing_round_settled", Boolean.class);
    private static final Key<String> FIX_HANDED_BACK = Key.of("fixing_round_handed_back", String.class);
    private static final Key<String> FROM_CONFLICT = Key.commit("conflict_handed_sha");

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (view.label().filter(Label::building).isEmpty()) {
            return rest.apply(view);
        }
        return view.after(
                Change.clear(FROM_IN_REVIEW, FIX_SETTLED, FIX_HANDED_BACK, FROM_CONFLICT),
                next -> unmade(view)
                        .map(change -> Step.of(change).moveTo(Label.VALIDATING))
                        .orElseGet(() -> rest.apply(next)));
    }

    /** What goes with the move, if one is to be made. */
    private static Optional<Change> unmade(View view) {
        if (view.wears(Label.IN_REVIEW) && view.state().is(FROM_IN_REVIEW)) {
            return Optional.of(
                    ReadState.of(view).editUnanswered() || ReportState.of(view).lacking()
                            ? ReviewState.resetForEdit()
                            : ReviewState.atRound(0));
        }
        if (view.wears(Label.FIXING) && fixIsOver(view)) {
            return Optional.of(Parking.liftedFrom(Park.PUSH_FAILED));
        }
        return view.state()
                .get(FROM_CONFLICT)
                .filter(head -> view.wears(Label.RESOLVING_CONFLICT)
                        && view.pull().head().equals(head))
                .map(head -> Change.NONE);
    }

    /** Whether a fix's own report is posted, and no reviewer has read it and no new round has begun. */
    private static boolean fixIsOver(View view) {
        var reports = ReportState.of(view);
        var round = FixRound.of(view);
        boolean posted =
                view.state().get(FIX_HANDED_BACK).filter(reports::postedAs).isPresent()
                        || (view.state().is(FIX_SETTLED)
                                && reports.handoff()
                                        .filter(handoff -> handoff.under() == null || handoff.under() == Label.FIXING)
                                        .isPresent());
        return posted
                && round.fromReview()
                && round.findings().isEmpty()
                && ReviewState.of(view)
                        .returned()
                        .filter(read -> read.covers(reports.posted()))
                        .isEmpty();
    }
}
