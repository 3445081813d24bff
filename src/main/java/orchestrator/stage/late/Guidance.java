package orchestrator.stage.late;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.SavedReport;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Json;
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
        var baseline =
                state.get(Late.BASELINE).filter(Late.Baseline::baselineBounded).orElseGet(() -> renew(pass));
        state.raise(Keys.ISSUE_READ, baseline.commentWatermarkId());
        var input = pass.conversation().unread();
        if (LateSplit.begun(state)) {
            return duringSplit(input);
        }
        boolean edited = edited(pass);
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
            return Optional.of(pass.parks().refuseContinue(new Input(input.items(), "")));
        }
        if (!state.parked()) {
            // A command from before the notice answers nothing.
            input.leadingControls().markRead(state);
        }
        return state.parked()
                        && !state.parked(
                                Park.LATE_QUESTION, Park.LATE_SINGLE_DECISION, Park.LATE_UNAUTHORIZED_EXEMPTION)
                ? Optional.of(Step.none())
                : Optional.empty();
    }

    /** Whether the title, the body or a comment that was read has changed. */
    static boolean edited(Pass pass) {
        return pass.state()
                .get(Late.BASELINE)
                .filter(old -> !old.equals(SizeGate.baseline(pass, old.commentWatermarkId())))
                .isPresent();
    }

    /**
     * The held commit answers these requirements as it is, so its report does too. Without this the developer would
     * be resumed on it once it is authorized, and could replace the very commit that was agreed to.
     */
    static void workStands(Pass pass, String requirements) {
        pass.state().get(Keys.REPORT_SAVED).ifPresent(report -> {
            var restamped = ((ObjectNode) Json.tree(report)).put("requirements", requirements);
            pass.state().set(Keys.REPORT_SAVED, Json.MAPPER.convertValue(restamped, SavedReport.class));
            pass.state().set(Keys.REQUIREMENTS, requirements);
        });
    }

    /** Takes all that has been read as the new baseline. */
    static Late.Baseline renew(Pass pass) {
        var baseline = SizeGate.baseline(pass, pass.state().mark(Keys.ISSUE_READ));
        pass.state().set(Late.BASELINE, baseline);
        return baseline;
    }

    /** Marks comments read, and leaves the requirements for the developer to settle. */
    static Quoted quoted(Input input) {
        return input.quoted().commentsOnly();
    }

    /** Once a split has begun the work is its children's. An edit is left for the umbrella to find. */
    private Optional<Step> duringSplit(Input input) {
        var state = pass.state();
        if (input.hasWords() || input.hasContinue()) {
            quoted(input).markRead(state);
            state.unpark();
        }
        if (input.hasWords() && !input.hasContinue()) {
            return Optional.of(
                    pass.parks()
                            .park(
                                    Park.LATE_REVISION_UNANSWERED,
                                    "The split of %s has begun, so the developer can no longer revise it."
                                            .formatted(cycle.candidate()),
                                    "Reply `/orchestrator continue` to finish the split, and give your guidance on the children."));
        }
        return Optional.of(Step.none()).filter(waiting -> state.parked());
    }

    private Step carryOn(Input input, boolean edited) {
        var state = pass.state();
        quoted(input).markRead(state);
        renew(pass);
        state.unpark();
        if (edited) {
            state.clear(Late.RULING, Late.AUTHORIZATION);
            workStands(pass, input.requirements());
        }
        return Step.none()
                .say(":straight_ruler: "
                        + (edited
                                ? "The held commit stands, and is adjudicated against the edited issue."
                                : "The edit was undone, so the adjudication carries on."))
                .again();
    }
}
