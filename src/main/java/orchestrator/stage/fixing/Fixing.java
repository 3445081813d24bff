package orchestrator.stage.fixing;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.Conflicts;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.reply.ReportReply;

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
        return savedReport(pass, input)
                .or(requests::findings)
                .or(() -> input.hasWords() ? Optional.of(debounced(pass, input)) : Optional.empty())
                .or(() -> state.has(Keys.FIX_CHECKS) && !delivery(pass).unpushed()
                        ? requests.failedChecks()
                        : Optional.empty())
                .orElseGet(() -> nothingToFix(pass));
    }

    @Override
    public Step after(Run run, Pass pass) {
        var reports = pass.reports();
        pass.state().clear(Keys.VERDICT, FixRound.PUSH_RETRIED);
        if (run.task() == Task.CHECKS && run.spoke() && !run.committed() && settled(pass)) {
            // In review finds the same failure on the same head, and hands it to a person.
            return backToReview(Step.none()
                    .sayOnPull("The developer changed nothing for the failed checks:\n\n"
                            + pass.quoting().words(run.outcome().reply())));
        }
        if (run.committed() && delivery(pass).unpushed()) {
            reports.oweForNewWork();
        }
        if (run.committed()
                && run.ended(Ending.TIMED_OUT, Ending.UNFINISHED_STEPS)
                && reports.saved().isPresent()) {
            return delivery(pass)
                    .unreported(run.trouble(pass) + "\n\nIt had committed, so its earlier report no longer holds.");
        }
        boolean reported = !(ReportReply.of(run.outcome()) instanceof ReportReply.None);
        if (run.task() == Task.FINDINGS
                && reported
                && !run.committed()
                && !delivery(pass).unpushed()
                && !pass.state().holds(Keys.PUSHED, pass.pull().head())) {
            return delivery(pass)
                    .unreported(
                            "The developer answered with a report alone, but the pull request's head is not a commit that I pushed.");
        }
        // Loose work beside a commit for the reviewer parks as any untidy run does.
        boolean reportAtStake = run.committed() ? run.task() != Task.FINDINGS && run.ended(Ending.FINISHED) : reported;
        return (reportAtStake ? reports.parkIfUntidy() : Optional.<Step>empty())
                .orElseGet(() -> delivery(pass).after(run));
    }

    /** A report that is saved goes out before anything new is read, unless people have answered its refused push. */
    private static Optional<Step> savedReport(Pass pass, Input input) {
        var reports = pass.reports();
        if (pass.state().damaged(Keys.REPORT_SAVED)) {
            return Optional.of(reports.parkUndeliverable("The record of the developer's report cannot be read."));
        }
        if (!reports.publishable()) {
            return Optional.empty();
        }
        var refusal = pass.checkouts().worktree().exists()
                ? reports.parkIfUntidy()
                : Optional.of(reports.parkUndeliverable("The checkout that the developer's report describes is gone."));
        refusal.ifPresent(park -> reports.discard());
        return refusal.or(() ->
                input.hasWords() && delivery(pass).unpushed() ? Optional.empty() : Optional.of(publishLeftover(pass)));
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
                .map(item -> item.comment().createdAt())
                .max(Comparator.naturalOrder())
                .orElseThrow()
                .plus(quiet);
        return !quiet.isZero() && pass.now().isBefore(due)
                ? Step.none().wakeAt(due).waitingFor("more feedback")
                : new FixRequests(pass).feedback(input);
    }

    /** Whether the pull request has all the work, and a report for it. */
    private static boolean settled(Pass pass) {
        return !pass.reports().owed()
                && pass.checkouts().position() == Checkouts.Position.LEVEL
                && pass.checkouts().open().changes().isEmpty();
    }

    private static Step nothingToFix(Pass pass) {
        pass.state().clear(Keys.VERDICT);
        return pass.parks()
                .afterGit(
                        () -> {
                            pass.checkouts().pullHead();
                            return pass.checkouts().open().changes();
                        },
                        Park.STRANDED_UNPROVED,
                        "I could not tell whether the checkout has work that the pull request lacks.",
                        changes -> closeRound(pass, changes));
    }

    private static Step closeRound(Pass pass, List<String> changes) {
        var delivery = delivery(pass);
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
            return publishLeftover(pass);
        }
        if (pass.state().is(Keys.REPORT_OWED)) {
            return pass.reports().parkUndeliverable("No report covers the newest commits on the pull request.");
        }
        // Checks that were run again before the developer began leave the approval as it was.
        return pass.state().has(Keys.FIX_CHECKS) && settled(pass)
                ? backToReview(Step.none())
                : Step.none().pin(FixRound::forget).moveTo(Label.VALIDATING);
    }

    /** A fix for the reviewer whose push is refused a second time may need a rebase, which is the conflict stage's job. */
    private static Step publishLeftover(Pass pass) {
        var state = pass.state();
        boolean retry = pass.parks().retrying()
                && new FixRound(pass).fromReview()
                && delivery(pass).unpushed();
        if (retry && state.is(FixRound.PUSH_RETRIED)) {
            // The park stands until the move, so that nobody is told of a recovery.
            state.park(Park.PUSH_FAILED);
            state.clear(FixRound.PUSH_RETRIED);
            return Step.none()
                    .pin(PinnedState::unpark)
                    .then(new Conflicts(pass)
                            .enter(
                                    "The fix for %s still cannot be pushed, so I will bring the branch in line with `%s` and try from there."
                                            .formatted(
                                                    pass.pull().head(),
                                                    pass.project().target().baseBranch())));
        }
        var step = delivery(pass).publishLeftover();
        if (retry && !state.parked()) {
            state.set(FixRound.PUSH_RETRIED, true);
        }
        return step;
    }

    private static Step backToReview(Step notice) {
        return notice.pin(FixRound::forget).moveTo(Label.IN_REVIEW);
    }

    private static Delivery delivery(Pass pass) {
        return new Delivery(pass, new Delivery.Route() {
            @Override
            public void count(PinnedState state) {
                FixRound.count(state);
            }

            @Override
            public Step onward(boolean pushed) {
                // A comment that came during the run makes its report stale, and is answered in the same round.
                boolean moreToAnswer = !movesBeforeReport()
                        && pass.reports().saved().isPresent()
                        && !pass.reports().publishable()
                        && pass.conversation().unread().hasWords();
                return moreToAnswer
                        ? Step.none().goOn(pass)
                        : Step.none().pin(FixRound::close).moveTo(Label.VALIDATING);
            }

            @Override
            public Optional<Step> acknowledged(String reason) {
                return !new FixRound(pass).fromReview() && settled(pass)
                        ? Optional.of(backToReview(
                                Step.none().sayOnPull(pass.developer().acknowledgement(reason))))
                        : Optional.empty();
            }

            @Override
            public boolean pushesStranded() {
                return true;
            }

            @Override
            public boolean movesBeforeReport() {
                return pass.finishedRun()
                        .filter(run -> run.task() == Task.FINDINGS)
                        .isPresent();
            }
        });
    }
}
