package orchestrator.stage.late;

import java.util.Optional;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.late.SizeGate;

/** What people say and edit while a candidate is held. */
record Guidance(Pass pass, LateCycle cycle) {
    /** The step that their input calls for; empty to carry on. */
    Optional<Step> check() {
        var state = pass.state();
        var input = pass.conversation().unread();
        var baseline = state.get(Late.BASELINE).orElseGet(() -> renew(pass));
        // Once children exist the work is theirs, and an edit is the umbrella's to find.
        if (LateSplit.begun(state)) {
            return Optional.empty();
        }
        boolean edited = !baseline.equals(SizeGate.baseline(pass, baseline.commentWatermarkId()));
        if (edited && !state.parked(Park.LATE_CONTENT_DRIFT)) {
            return Optional.of(pass.parks()
                    .park(
                            Park.LATE_CONTENT_DRIFT,
                            "The issue was edited while %s is held, so that commit may no longer be what you want."
                                    .formatted(cycle.candidate()),
                            "Reply with guidance to have the developer revise it, reply `/orchestrator continue` if it still stands, or undo the edit.")
                    .goOn(pass));
        }
        if (input.hasWords()) {
            return Optional.of(
                    state.parked(Park.LATE_QUESTION)
                            ? new Adjudicator(pass, cycle).answer(input)
                            : new Revision(pass).start(input));
        }
        if (state.parked(Park.LATE_CONTENT_DRIFT)) {
            return Optional.of(edited && !input.hasContinue() ? Step.none() : carryOn(input, edited));
        }
        if (state.parked(Park.LATE_REVISION_DIRTY, Park.LATE_REVISION_UNMEASURED, Park.LATE_REVISION_UNANSWERED)) {
            return Optional.of(input.hasContinue() ? new Revision(pass).acceptCheckout(input) : Step.none());
        }
        if (state.parked(Park.LATE_QUESTION) && input.hasContinue()) {
            return Optional.of(pass.parks().refuseContinue(input));
        }
        return state.parked()
                        && !state.parked(
                                Park.LATE_QUESTION, Park.LATE_SINGLE_DECISION, Park.LATE_UNAUTHORIZED_EXEMPTION)
                ? Optional.of(Step.none())
                : Optional.empty();
    }

    /** Takes all that has been read as the new baseline. */
    static Late.Baseline renew(Pass pass) {
        var baseline = SizeGate.baseline(pass, pass.state().mark(Keys.ISSUE_READ));
        pass.state().set(Late.BASELINE, baseline);
        return baseline;
    }

    /** Marks comments read, and leaves the requirements for the developer to settle. */
    static Quoted quoted(Input input) {
        return new Quoted(input.quoted().upTo(), "");
    }

    private Step carryOn(Input input, boolean edited) {
        var state = pass.state();
        quoted(input).markRead(state);
        renew(pass);
        state.unpark();
        if (edited) {
            state.clear(Late.RULING, Late.AUTHORIZATION);
        }
        return Step.none()
                .say(":straight_ruler: "
                        + (edited
                                ? "The held commit stands, and is adjudicated against the edited issue."
                                : "The edit was undone, so the adjudication carries on."))
                .again();
    }
}
