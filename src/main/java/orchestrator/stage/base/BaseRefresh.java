package orchestrator.stage.base;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.event.Event;
import orchestrator.git.Worktree;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.report.Approval;

/** Keeps an existing worktree on the moving base: a clean rebase is published, and a conflict goes to its own stage. */
public final class BaseRefresh implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        if (!pass.project().git().hasWorktree(pass.number()) || !free(pass)) {
            return Optional.empty();
        }
        var checkouts = pass.checkouts();
        var base = checkouts.base();
        if (pass.wears(Label.IMPLEMENTING)) {
            return beforePullRequest(pass, base);
        }
        var head = checkouts.pullHead();
        if (pass.history().contains(head, base)
                || peopleAreWaiting(pass)
                || checkouts.catchUp() != Checkouts.Position.LEVEL
                || !clean(checkouts.open())) {
            return Optional.empty();
        }
        pass.state().unparkPing();
        var rebase = checkouts.open().trial(base);
        if (rebase instanceof Worktree.Rebase.Clean clean && !clean.commit().equals(base)) {
            return Optional.of(publish(pass, head, clean.commit()));
        }
        if (rebase instanceof Worktree.Rebase.Conflicted conflicted) {
            return Optional.of(toConflict(pass, head, conflicted.files()));
        }
        return Optional.of(pass.parks()
                .park(
                        Park.AUTO_BASE_REBASE_FAILED,
                        Text.paragraphs(
                                "I could not rebase #%d onto %s, and left it as it was."
                                        .formatted(pass.pull().number(), base),
                                rebase instanceof Worktree.Rebase.Failed failed
                                        ? pass.quoting().output(failed.reason())
                                        : "The base already has all of its changes, so it can probably be closed.")));
    }

    /** Whether nothing that is on record about the present head would be voided by rewriting it. */
    private static boolean free(Pass pass) {
        var state = pass.state();
        boolean parked = pass.wears(Label.IMPLEMENTING)
                ? state.parked(Park.AGENT_TIMEOUT)
                : state.parked() && !state.parkedBeforePing();
        return pass.wears(Label.IMPLEMENTING, Label.VALIDATING, Label.DOCUMENTING, Label.IN_REVIEW, Label.FIXING)
                && !parked
                && !pass.parks().retrying()
                && Stream.of(
                                Keys.REPORT_SAVED,
                                Keys.REPORT_BOUND,
                                Keys.VERDICT,
                                Keys.APPROVED_HEAD,
                                Keys.INHERITED,
                                Keys.INCOMPLETE_RUN,
                                Keys.DOCS_SETTLED,
                                Keys.FIX_ASKED_AT)
                        .noneMatch(state::has)
                && !state.is(Keys.DRIFT_OPEN);
    }

    /** People come first: however often the base moves, their words reach the developer. */
    private static boolean peopleAreWaiting(Pass pass) {
        return pass.conversation().unread().hasWords() || pass.conversation().drifted();
    }

    /** Nothing is published yet, so the rebase is local. One that conflicts waits for the pull request. */
    private static Optional<Step> beforePullRequest(Pass pass, String base) {
        var worktree = pass.checkouts().open();
        var head = worktree.head();
        if (!pass.state().has(Keys.PUSHED)
                && !pass.state().has(Keys.PULL)
                && !pass.history().contains(head, base)
                && clean(worktree)
                && worktree.trial(base) instanceof Worktree.Rebase.Clean rebased) {
            worktree.move(head, rebased.commit());
        }
        return Optional.empty();
    }

    private static Step publish(Pass pass, String head, String rebased) {
        var debt = pass.reports().oweForRewrite(rebased);
        var candidate = Candidate.of(rebased, head)
                .rewriting(head)
                .refusedAs(Park.AUTO_BASE_REBASE_PUSH_FAILED)
                .owing(debt.andThen(Approval::voidForNewHead).andThen(FixRound::forget));
        var facts = pass.facts(rebased);
        var announced = Step.none()
                .sayOnPull(
                        ":arrows_counterclockwise: Rebased onto `%s` as %s. The new head gets its own report and review."
                                .formatted(pass.project().target().baseBranch(), rebased))
                .emit(new Event.BaseRebased(
                        new Event.PullFacts(facts.prNumber(), rebased, 0, facts.retryCount(), facts.conflictRound()),
                        "auto_clean_rebase"));
        return pass.publisher()
                .publish(
                        candidate,
                        (pass.wears(Label.VALIDATING) ? announced : announced.moveTo(Label.VALIDATING)).again());
    }

    private static Step toConflict(Pass pass, String head, List<String> files) {
        pass.state().set(Keys.CONFLICT_ROUND, pass.state().count(Keys.CONFLICT_ROUND));
        return Step.none()
                .sayOnPull(":construction: %s conflicts with `%s` at %s, so the developer will rebase it.\n\n%s"
                        .formatted(
                                head,
                                pass.project().target().baseBranch(),
                                pass.baseTip(),
                                pass.quoting().paths(files)))
                .moveTo(Label.RESOLVING_CONFLICT)
                .emit(new Event.ConflictRound(pass.facts(head), "entered", null))
                .again();
    }

    private static boolean clean(Worktree worktree) {
        return !worktree.rebasing()
                && worktree.onItsBranch()
                && worktree.changes().isEmpty();
    }
}
