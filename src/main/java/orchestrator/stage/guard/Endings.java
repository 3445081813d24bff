package orchestrator.stage.guard;

import java.util.Optional;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Finish;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** Ends an issue that was closed, or whose pull request was merged or closed. No agent runs after that. */
public final class Endings implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        // A candidate that the size gate holds has its label put back, whatever a person has moved it to.
        boolean heldBySize = pass.issue().open()
                && !pass.state().has(Keys.PULL)
                && LateCycle.in(LateCycle.Status.HELD, pass.state()).isPresent();
        if (heldBySize || pass.wears(Label.QUESTION, Label.DISCUSSION)) {
            return Optional.empty();
        }
        if (pass.label().filter(Label::building).isEmpty()) {
            boolean resolved = pass.wears(Label.UMBRELLA) && pass.state().has(Keys.UMBRELLA_RESOLVED_AT);
            return pass.issue().open()
                    ? Optional.empty()
                    : Optional.of(resolved ? Step.none().moveTo(Label.DONE) : Step.none());
        }
        if (!pass.issue().open() && pass.findPull().filter(PullRequest::open).isPresent()) {
            // A merge closes the issue too, and may have landed between the two readings.
            pass.reread();
        }
        var ended = pass.findPull().filter(pull -> !pull.open() && !isPlan(pass, pull));
        if (ended.isPresent()) {
            return Optional.of(new Finish(pass).with(ended.get()));
        }
        if (!pass.issue().open()) {
            return Optional.of(
                    pass.wears(Label.FIXING) && !pass.state().has(Keys.PULL)
                            ? Step.none()
                            : new Finish(pass).abandoned());
        }
        return pass.findPull().isEmpty() && !pass.wears(Label.IMPLEMENTING)
                ? Optional.of(withoutPull(pass))
                : Optional.empty();
    }

    private static boolean isPlan(Pass pass, PullRequest pull) {
        return pass.wears(Label.IMPLEMENTING)
                && (pass.state().has(Keys.PLAN_PATH) || pass.state().holds(Keys.PLAN_COMMIT, pull.head()));
    }

    private static Step withoutPull(Pass pass) {
        return pass.state().parked()
                ? Step.none()
                : pass.parks()
                        .park(
                                pass.wears(Label.RESOLVING_CONFLICT) ? Park.MISSING_PR_NUMBER : Park.NO_PULL_REQUEST,
                                "This issue is labelled `%s`, but I have no pull request on record for it."
                                        .formatted(pass.label().orElseThrow().wireName()),
                                "To have it built, change the label to `workflow:implementing` and reply here.");
    }
}
