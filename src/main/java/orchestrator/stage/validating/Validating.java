package orchestrator.stage.validating;

import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Parks;
import orchestrator.conversation.ReadState;
import orchestrator.delivery.Delivery;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.review.Approval;
import orchestrator.review.FixRound;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SamePatch;
import orchestrator.review.VerifyGate;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.stage.Stage;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;

/** Validating: once the pull request has its report and passes the verify commands, a fresh reviewer judges it, and its verdict is acted on. */
public final class Validating implements Stage {
    @Override
    public Step next(View view) {
        var review = ReviewState.of(view);
        if (review.approvedHead().isPresent()) {
            return new Approving(view).handOver();
        }
        if (new Conversation(view).edited() || (ReadState.of(view).editUnanswered() && !view.parked())) {
            return new Developer(view).onEdit(view.number()).with(ReviewState.verdictDropped());
        }
        if (view.parked(Park.REVIEW_CAP)) {
            return new ReviewCap(view).await(this::next);
        }
        if (Parking.cause(view).equals(Optional.of(Park.REVIEWER_NO_VERDICT))) {
            var input = new Conversation(view).unread();
            // It was the reviewer that failed, so another review needs no run of the developer before it.
            if (input.hasContinue() && !input.hasWords()) {
                return view.after(Parks.liftedBy(input), this::next);
            }
        }
        if (view.parked()) {
            return new Developer(view).onReply(() -> delivery(view, false).afterTimeout(this::next));
        }
        var report = new ReportCheck(view, delivery(view, false));
        return report.lacking()
                .or(() -> review.verdict().map(new Reviewing(view)::actOn))
                .or(new ReviewCap(view)::reached)
                .or(report::unsound)
                .or(() -> new VerifyGate(view).pending(FixRound.beforeReview()))
                .orElseGet(new Reviewing(view)::start);
    }

    @Override
    public Step after(Run run, View view) {
        if (run.task() == Task.REVIEW) {
            return new Reviewing(view).after(run);
        }
        if (run.task() == Task.REFRESH) {
            return new ReportCheck(view, delivery(view, false)).afterRefresh(run);
        }
        boolean aboutAnEdit = run.task() == Task.DRIFT || ReadState.of(view).editUnanswered();
        return view.after(
                ReviewState.verdictDropped().and(new Reports(view).keptByAck(run)),
                next -> aboutAnEdit
                        ? delivery(next, true).afterEdit(run)
                        : delivery(next, ReportState.of(next).lacking()).after(run));
    }

    /** As after a remark that came during the docs pass, and turned out to be only talk. */
    private static boolean stillApproved(View view) {
        return ReviewState.of(view)
                        .approved()
                        .filter(subject ->
                                SamePatch.holds(view, subject.sha(), view.pull().head()))
                        .isPresent()
                && Approval.stands(view);
    }

    /** The label stays. Where a report is at stake, an ACK is an answer and a commit that was left behind must be reported. */
    private static Delivery delivery(View view, boolean reportAtStake) {
        return new Delivery(view, new Delivery.Route() {
            @Override
            public Change counted() {
                return Change.given(state -> ReviewState.nextRound()
                                .onlyIf(!ReviewState.of(state).roundAlreadyReset()))
                        .and(ReviewState.editAnswered());
            }

            @Override
            public Step onward(View next, boolean pushed) {
                return Step.none().onceLanded(ReviewState.editAnswered()).continueSoon();
            }

            @Override
            public Optional<Step> acknowledged(View next, String text) {
                return Optional.of(Step.none()
                                .say(text)
                                .then(
                                        stillApproved(next)
                                                ? Step.none()
                                                        .onceLanded(ReviewState.editAnswered())
                                                        .moveTo(Label.DOCUMENTING)
                                                : onward(next, false)))
                        .filter(step -> reportAtStake);
            }

            @Override
            public boolean pushesLeftovers() {
                return !reportAtStake;
            }

            @Override
            public boolean pushesUnreported() {
                return !reportAtStake;
            }
        });
    }
}
