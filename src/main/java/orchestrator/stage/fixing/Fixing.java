package orchestrator.stage.fixing;

import java.util.Comparator;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.Subject;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;

/** Fixing: the developer answers the reviewer's findings, people's feedback or failed checks, and review starts again. */
public final class Fixing implements Stage {
    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        var requests = new FixRequests(pass);
        var input = pass.conversation().unread();
        if (state.parked()) {
            return parked(pass, input);
        }
        if (state.damaged(Keys.REPORT_SAVED)) {
            return pass.reports().parkUndeliverable("The record of the developer's report cannot be read.");
        }
        if (pass.reports().publishable()
                && !(input.hasWords() && pass.checkouts().position() == Checkouts.Position.DIVERGED)) {
            return pass.developer()
                    .parkIfUntidy(Park.REPORT_UNDELIVERABLE)
                    .orElseGet(() -> delivery(pass).publishLeftover());
        }
        return state.get(Keys.VERDICT)
                .filter(verdict -> untouchedSince(pass, verdict.subject()))
                .map(verdict -> requests.findings(verdict.feedback()))
                .or(() -> input.hasWords() ? Optional.of(debounced(pass, input)) : Optional.empty())
                .or(() -> delivery(pass).unpushed() ? Optional.empty() : requests.failedChecks())
                .orElseGet(() -> nothingToFix(pass));
    }

    @Override
    public Step after(Run run, Pass pass) {
        pass.state().clear(Keys.VERDICT);
        if (run.task() == Task.CHECKS
                && run.spoke()
                && !run.committed()
                && !delivery(pass).unpushed()) {
            // In review finds the same failure on the same head, and hands it to a person.
            return backToReview("The developer changed nothing for the failed checks:\n\n"
                    + pass.quoting().words(run.outcome().reply()));
        }
        if (!new FixRound(pass).fromReview()
                && run.committed()
                && run.ended(Ending.TIMED_OUT, Ending.UNFINISHED_STEPS)) {
            pass.reports().oweForNewWork();
            return delivery(pass).unreported(run.trouble(pass) + "\n\nIt had committed, and gave no report.");
        }
        return delivery(pass).after(run);
    }

    private static Step parked(Pass pass, Input input) {
        boolean retryable = pass.state().park().orElseThrow().lift() == Park.Lift.CONTINUE;
        var replay = retryable && input.hasContinue() ? new FixRequests(pass).replay(input) : Optional.<Step>empty();
        if (replay.isPresent()) {
            return replay.get();
        }
        if (input.hasWords()) {
            return input.hasContinue() ? new FixRequests(pass).feedback(input) : debounced(pass, input);
        }
        if (input.hasContinue()) {
            return pass.parks().refuseContinue(input);
        }
        return new FixRound(pass).fromReview() ? delivery(pass).afterTimeout(() -> nothingToFix(pass)) : Step.none();
    }

    /** People often write in bursts, so the developer starts once they have been quiet for a while. */
    private static Step debounced(Pass pass, Input input) {
        var quiet = pass.setting(Setting.IN_REVIEW_DEBOUNCE_SECONDS);
        var due = input.words().stream()
                .map(item -> item.comment().updatedAt())
                .max(Comparator.naturalOrder())
                .orElseThrow()
                .plus(quiet);
        return !quiet.isZero() && pass.now().isBefore(due)
                ? Step.none().wakeAt(due).waitingFor("more feedback")
                : new FixRequests(pass).feedback(input);
    }

    /** Whether the findings still describe the pull request, and no developer has begun on them. */
    private static boolean untouchedSince(Pass pass, Subject subject) {
        return pass.pull().head().equals(subject.sha())
                && pass.conversation().requirements().are(subject.requirements())
                && pass.checkouts().position() == Checkouts.Position.LEVEL;
    }

    private static Step nothingToFix(Pass pass) {
        var delivery = delivery(pass);
        pass.state().clear(Keys.VERDICT);
        var changes = pass.checkouts().open().changes();
        if (!changes.isEmpty()
                || (pass.checkouts().position() == Checkouts.Position.DIVERGED
                        && !pass.state().has(Keys.BUILT_ON))) {
            return pass.parks()
                    .park(
                            Park.STRANDED_UNPROVED,
                            changes.isEmpty()
                                    ? "The checkout and the pull request each have commits that the other lacks."
                                    : "The checkout has uncommitted changes that no finished run accounts for:\n\n"
                                            + pass.quoting().paths(changes),
                            "Tidy the checkout and I will carry on, or reply here to have the developer do it.");
        }
        if (delivery.unpushed()) {
            return delivery.publishLeftover();
        }
        if (pass.state().is(Keys.REPORT_OWED)) {
            return pass.reports().parkUndeliverable("No report covers the newest commits on the pull request.");
        }
        return Step.none().pin(FixRound::forget).moveTo(Label.VALIDATING);
    }

    private static Step backToReview(String comment) {
        return Step.none().pin(FixRound::forget).sayOnPull(comment).moveTo(Label.IN_REVIEW);
    }

    private static Delivery delivery(Pass pass) {
        return new Delivery(pass, new Delivery.Route() {
            @Override
            public Step onward(boolean pushed) {
                // A comment that came during the run makes its report stale, and is answered in the same round.
                boolean moreToAnswer = pass.reports().saved().isPresent()
                        && !pass.reports().publishable()
                        && pass.conversation().unread().hasWords();
                return moreToAnswer
                        ? Step.none().goOn(pass)
                        : Step.none().pin(FixRound::close).moveTo(Label.VALIDATING);
            }

            @Override
            public Optional<Step> acknowledged(String reason) {
                boolean settled = !new FixRound(pass).fromReview()
                        && !pass.reports().owed()
                        && pass.checkouts().open().changes().isEmpty();
                return settled ? Optional.of(backToReview(pass.developer().acknowledgement(reason))) : Optional.empty();
            }

            @Override
            public boolean pushesStranded() {
                return true;
            }
        });
    }
}
