package orchestrator.stage.oversized;

import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Parks;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.review.ReportState;
import orchestrator.sizegate.Baseline;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Park;

/** What people say and edit while a candidate is held. */
record Guidance(View view, Cycle cycle) {
    /** The step that their input calls for, or else the other one. */
    static Step first(View view, Cycle cycle, Function<View, Step> otherwise) {
        var begun = GateState.of(view)
                .baseline()
                .filter(Baseline::baselineBounded)
                .map(baseline -> ReadState.read(Surface.ISSUE, baseline.commentWatermarkId()))
                .orElseGet(new SizeGate(view)::baselineRenewed);
        return view.after(begun, next -> new Guidance(next, cycle).check(otherwise));
    }

    /** Whether the title, the body or a comment that was read has changed. */
    static boolean edited(View view) {
        return GateState.of(view)
                .baseline()
                .filter(old -> !old.equals(new SizeGate(view).baseline(old.commentWatermarkId())))
                .isPresent();
    }

    /** Marks the comments read, takes all that has been read as the new baseline, and lifts the park. */
    static Step heard(View view, Input input) {
        return view.after(
                input.quoted().commentsOnly().markedRead(),
                read -> Step.of(new SizeGate(read).baselineRenewed(), Parking.lifted()));
    }

    private Step check(Function<View, Step> otherwise) {
        var input = new Conversation(view).unread();
        if (OversizedSplit.begun(view)) {
            return duringSplit(input, otherwise);
        }
        boolean edited = edited(view);
        if (edited && !view.parked(Park.LATE_CONTENT_DRIFT)) {
            return Step.park(
                            Park.LATE_CONTENT_DRIFT,
                            "The issue was edited while the oversized commit %s waits, so that commit may no longer be what you want."
                                    .formatted(cycle.candidate()),
                            "Reply with guidance to have the developer revise it, reply `/orchestrator continue` if it still stands, or undo the edit.")
                    .continueSoon();
        }
        if (input.hasWords()) {
            return view.parked(Park.LATE_QUESTION)
                    ? new Adjudicator(view, cycle).answer(input)
                    : new Revision(view).start(input);
        }
        if (view.parked(Park.LATE_CONTENT_DRIFT)) {
            return edited && !input.hasContinue() ? Step.none() : carryOn(input, edited);
        }
        if (view.parked(Park.LATE_REVISION_DIRTY, Park.LATE_REVISION_UNMEASURED, Park.LATE_REVISION_UNANSWERED)) {
            return input.hasContinue() ? new Revision(view).acceptCheckout(input) : Step.none();
        }
        if (view.parked(Park.LATE_QUESTION) && input.hasContinue()) {
            return new Parks(view).refuseContinue(input);
        }
        if (!view.parked()) {
            // A command from before the notice answers nothing.
            return view.after(input.leadingControls().markedRead(), otherwise);
        }
        return view.parked(Park.LATE_QUESTION, Park.LATE_SINGLE_DECISION, Park.LATE_UNAUTHORIZED_EXEMPTION)
                ? otherwise.apply(view)
                : Step.none();
    }

    /** Once a split has begun the work is its children's. An edit is left for the umbrella to find. */
    private Step duringSplit(Input input, Function<View, Step> otherwise) {
        var read = input.quoted().commentsOnly().markedRead().and(Parking.lifted());
        if (input.hasContinue()) {
            return view.after(read, otherwise);
        }
        if (input.hasWords()) {
            return Step.of(read)
                    .then(
                            Step.park(
                                    Park.LATE_REVISION_UNANSWERED,
                                    "The split of %s has begun, so the developer can no longer revise it."
                                            .formatted(cycle.candidate()),
                                    "Reply `/orchestrator continue` to finish the split, and give your guidance on the sub-issues."));
        }
        return view.parked() ? Step.none() : otherwise.apply(view);
    }

    /** The report must answer the edit too, or the developer would be resumed and could replace the commit that was agreed to. */
    private Step carryOn(Input input, boolean edited) {
        return heard(view, input)
                .with(GateState.undecided()
                        .and(ReportState.draftAnswers(input.requirements()))
                        .onlyIf(edited))
                .say(":straight_ruler: "
                        + (edited
                                ? "The oversized commit stands, and the planner looks at it again with the edited issue."
                                : "The edit was undone, so the planner carries on."))
                .continueNow();
    }
}
