package orchestrator.stage.inreview;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.report.Approval;

/** In review: waits for people. Feedback goes to fixing, an edit to the developer, and a sound head earns one ping. */
public final class InReview implements Stage {
    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        if (state.has(Keys.REWRITE_DEBT)) {
            return Step.none().waitingFor("a report of its rewritten head, under workflow:validating");
        }
        if (state.is(Keys.DRIFT_OPEN) || !new Approval(pass).stands()) {
            if (state.is(Keys.DRIFT_OPEN) || pass.reports().owed()) {
                state.set(Keys.ROUND_ALREADY_RESET, true);
            }
            return handBack(pass);
        }
        var conversation = pass.conversation();
        conversation.seedWatermarks();
        var feedback = conversation.unread();
        if (feedback.hasWords()) {
            new FixRound(pass).remember(feedback.words());
            return toFixing(pass);
        }
        if (conversation.drifted()) {
            return pass.developer().onDrift(pass.pull().number(), feedback);
        }
        if (pushedByAPerson(pass)) {
            Approval.withdraw(state);
            return handBack(pass);
        }
        return new Readiness(pass).next();
    }

    @Override
    public Step after(Run run, Pass pass) {
        Approval.withdraw(pass.state());
        // If the push is refused, the issue still goes to validating, which tries it again.
        pass.state().set(Keys.HAND_BACK_OWED, true);
        var step = delivery(pass).afterEdit(run);
        return pass.state().parked() ? step.goOn(pass) : step;
    }

    static Step toFixing(Pass pass) {
        pass.state().unparkPing();
        FixRound.open(pass.state());
        pass.state().clear(Keys.FIX_FINDINGS);
        pass.state().set(Keys.FIX_ASKED_AT, pass.now());
        return Step.none().moveTo(Label.FIXING);
    }

    /** Such as a suggestion that they committed. No reviewer has seen that head. */
    private static boolean pushedByAPerson(Pass pass) {
        var state = pass.state();
        var head = pass.pull().head();
        return state.has(Keys.REPORT)
                && state.has(Keys.DOCS_CHECKED)
                && Stream.of(Keys.PUSHED, Keys.DOCS_CHECKED, Keys.PINGED).noneMatch(key -> state.holds(key, head));
    }

    private static Step handBack(Pass pass) {
        pass.state().unparkPing();
        return Step.none()
                .pin(state -> {
                    state.set(Keys.REVIEW_ROUND, 0);
                    state.clear(Keys.HAND_BACK_OWED);
                })
                .moveTo(Label.VALIDATING);
    }

    private static Delivery delivery(Pass pass) {
        return new Delivery(pass, new Delivery.Route() {
            @Override
            public Step onward(boolean pushed) {
                return handBack(pass);
            }

            @Override
            public Optional<Step> acknowledged(String reason) {
                return Optional.of(Step.none()
                        .sayOnPull(pass.developer().acknowledgement(reason))
                        .then(handBack(pass)));
            }

            @Override
            public boolean pushesStranded() {
                return false;
            }

            @Override
            public boolean movesBeforeReport() {
                return true;
            }
        });
    }
}
