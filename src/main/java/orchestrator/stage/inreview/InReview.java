package orchestrator.stage.inreview;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.delivery.Delivery;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.review.Approval;
import orchestrator.review.DocsState;
import orchestrator.review.FixRound;
import orchestrator.review.PingState;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.stage.Stage;
import orchestrator.state.Label;

/** In review: waits for people. Feedback goes to fixing, an edit to the developer, and a sound head earns one ping. */
public final class InReview implements Stage {
    @Override
    public Step next(View view) {
        return new Reports(view)
                .awaitReportOfRewrite()
                .orElseGet(() -> ReadState.of(view).editUnanswered() || !Approval.stands(view)
                        ? unapproved(view)
                        : view.after(new Conversation(view).watermarksBegun(), InReview::approved));
    }

    /** The developer was shown an edit. Whatever comes of that is reviewed again. */
    @Override
    public Step after(Run run, View view) {
        var step = view.after(
                ReviewState.approvalWithdrawn(), next -> delivery(next).afterEdit(run));
        return view.after(step).parked() ? step.continueSoon() : step;
    }

    /** A guard: if that run parks, or its push is refused, the issue takes its park along to validating, which deals with it. */
    public static Step leaveParked(View view, Function<View, Step> rest) {
        boolean leaves = view.wears(Label.IN_REVIEW)
                && view.parked()
                && ReviewState.of(view).approval() instanceof Approval.Withdrawn
                && !ReportState.of(view).rewrittenOnRecord();
        return leaves ? unapproved(view) : rest.apply(view);
    }

    static Step toFixing(View view) {
        return Step.of(PingState.parkLifted(), FixRound.askedAt(view.now())).moveTo(Label.FIXING);
    }

    private static Step approved(View view) {
        var conversation = new Conversation(view);
        var feedback = conversation.unread();
        if (feedback.hasWords()) {
            return toFixing(view)
                    .note("Feedback came in for the developer.")
                    .with(FixRound.answering(feedback.words()));
        }
        if (conversation.drifted()) {
            return new Developer(view).onEdit(view.pull().number());
        }
        return pushedByAPerson(view) ? handBack().with(ReviewState.approvalWithdrawn()) : new Readiness(view).next();
    }

    private static Step unapproved(View view) {
        return handBack()
                .with(ReviewState.resetForEdit()
                        .onlyIf(ReadState.of(view).editUnanswered()
                                || ReportState.of(view).lacking()));
    }

    /** Such as a suggestion that they committed. No reviewer has seen that head. */
    private static boolean pushedByAPerson(View view) {
        var head = view.pull().head();
        return ReportState.of(view).postedOnRecord()
                && DocsState.of(view)
                        .head()
                        .filter(documented -> !documented.equals(head))
                        .isPresent()
                && !Branch.of(view).wePushed(head)
                && !PingState.of(view).standsFor(head);
    }

    private static Step handBack() {
        return Step.of(PingState.parkLifted())
                .onceLanded(ReviewState.atRound(0))
                .moveTo(Label.VALIDATING);
    }

    private static Delivery delivery(View view) {
        return new Delivery(view, new Delivery.Route() {
            @Override
            public Step onward(View next, boolean pushed) {
                return handBack();
            }

            @Override
            public Optional<Step> acknowledged(View next, String text) {
                return Optional.of(Step.none().sayOnPull(text).then(handBack()));
            }

            @Override
            public boolean movesBeforeReport() {
                return true;
            }
        });
    }
}
