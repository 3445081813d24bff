package orchestrator.legacy;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Parks;
import orchestrator.conversation.Surface;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.ResetCheckout;
import orchestrator.review.PostedReport;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SavedReport;
import orchestrator.stage.Guard;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** Finishes, or parks on, a rewrite, a pull request or a report that the original was in the middle of when it stopped. */
public final class HalfDoneSteps implements Guard {
    private static final List<Key<?>> SQUASH = OldKeys.keys("late_collapse_", "head", "base_sha", "count");
    private static final List<Key<?>> REBASE = OldKeys.keys(
            "pending_auto_base_rebase_",
            "push_sha",
            "rewrite_pr",
            "rewrite_stage",
            "rewrite_base",
            "rewrite_sha",
            "announced_sha",
            "evidence_receipt");

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (view.label().filter(Label::building).isEmpty()) {
            return rest.apply(view);
        }
        return rewrite(view, SQUASH, Park.SQUASH_FAILED, "squash")
                .or(() -> rewrite(view, REBASE, Park.AUTO_BASE_REBASE_FAILED, "rebase"))
                .or(() -> unrecordedPull(view))
                .orElseGet(() -> boundReport(view, rest));
    }

    private static Optional<Step> rewrite(View view, List<Key<?>> record, Park park, String what) {
        if (record.stream().noneMatch(view.state()::has)) {
            return Optional.empty();
        }
        var receipt = Markers.receipt("half done " + what + view.state().get(record.get(0)));
        var notice = view.said(view.number(), receipt);
        if (notice.isEmpty() || !view.parked(park)) {
            return Optional.of(Step.park(
                    park,
                    "An earlier version of this daemon was stopped in the middle of a %s of `%s`, and I can't tell how far it got."
                            .formatted(what, view.git().branch()),
                    "Check that the pull request holds the work, then reply `/orchestrator continue`. I will put the checkout on the pull request's head and carry on.\n\n"
                            + receipt));
        }
        var input = new Conversation(view).replies();
        boolean answered = input.items().stream()
                .anyMatch(item -> item.surface() != Surface.ISSUE
                        || item.comment().id() > notice.get().id());
        return Optional.of(
                answered
                        ? Step.of(Parks.liftedBy(input), Change.each(record, Key::clear))
                                .then(view.findPull().isEmpty() ? Step.none() : reviewPullAsItIs(view))
                                .continueNow()
                        : Step.none());
    }

    private static Step reviewPullAsItIs(View view) {
        var head = view.git().pullHead();
        var rewritten = new ReportState.Rewritten(
                view.pull().number(),
                view.git().branch(),
                ReportState.of(view).posted().map(PostedReport::sha).orElse(head),
                head);
        var reset = Step.of(
                        ReportState.rewrittenAs(Optional.of(rewritten)),
                        Branch.pushedAs(head),
                        ReviewState.verdictSpent(),
                        ReviewState.approvalWithdrawn())
                .then(new ResetCheckout(head));
        return view.wears(Label.VALIDATING) ? reset : reset.moveTo(Label.VALIDATING);
    }

    /** A new pull request that only the record of its push names yet. Looking by branch could find someone else's. */
    private static Optional<Step> unrecordedPull(View view) {
        var branch = Branch.of(view);
        return branch.pushedTo()
                .filter(number -> view.wears(Label.IMPLEMENTING)
                        && branch.pull().isEmpty()
                        && Branch.damagedPull(view).isEmpty()
                        && view.git()
                                .checkout()
                                .branchTip()
                                .filter(branch::wePushed)
                                .isPresent())
                .map(number -> Step.of(Branch.withPull(number)).continueNow());
    }

    /** A report that was bound to a commit, and perhaps posted, but not recorded as posted. */
    private static Step boundReport(View view, Function<View, Step> rest) {
        var unsound = ReportState.unsoundBoundRecord(view);
        if (unsound.isPresent()) {
            return view.parked() && !view.parked(Park.REPORT_RECORD_DAMAGED)
                    ? rest.apply(view)
                    : Step.parkOnce(
                            Park.REPORT_RECORD_DAMAGED,
                            "A developer report's record in my pinned comment cannot be read, or contradicts the report before it.",
                            "Repair it, or set `" + unsound.get() + "` to null, and I will carry on.");
        }
        var reports = ReportState.of(view);
        var bound = reports.draft() instanceof ReportState.Draft.Bound draft
                        && view.findPull().isPresent()
                ? Optional.of(draft.report())
                : Optional.<SavedReport>empty();
        boolean posted =
                bound.filter(report -> reports.postedAs(report.receipt())).isPresent();
        return view.after(
                Parking.liftedFrom(Park.REPORT_RECORD_DAMAGED)
                        .and(ReportState.boundDropped().onlyIf(posted)),
                next -> !posted
                                && bound.filter(report -> provable(next, report))
                                        .isPresent()
                        ? new Reports(next).publish(view.pull().head()).continueNow()
                        : rest.apply(next));
    }

    private static boolean provable(View view, SavedReport bound) {
        var head = view.pull().head();
        return head.equals(bound.sha())
                && Objects.equals(bound.pr(), view.pull().number())
                && Branch.of(view).wePushed(head)
                && new Reports(view).publishable()
                && view.git().position() == Checkouts.Position.LEVEL
                && view.git().open().changes().isEmpty();
    }
}
