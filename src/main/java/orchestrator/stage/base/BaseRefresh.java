package orchestrator.stage.base;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.git.GitFailure;
import orchestrator.git.Worktree;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.Conflicts;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.ForkPoint;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.ResumeRebase;
import orchestrator.workflow.report.RewriteDebts;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an existing worktree on the moving base: a clean rebase is published, and a conflict goes to its own stage. */
public final class BaseRefresh implements Guard {
    private static final Logger LOG = LoggerFactory.getLogger(BaseRefresh.class);

    /** The head and base that would not rebase, so that they are not tried on every tick. */
    private static final String STUCK = "stuck";

    @Override
    public Optional<Step> check(Pass pass) {
        var git = pass.project().git();
        if (pass.label().isEmpty() && git.remote().trackedBase().isEmpty()) {
            // Throws, naming the branch, before an issue is picked up for a base that does not exist.
            pass.baseTip();
        }
        if (!git.hasWorktree(pass.number())) {
            return Optional.empty();
        }
        if (pass.parks().retrying()) {
            return stuckFix(pass);
        }
        if (!free(pass)) {
            return Optional.empty();
        }
        if (pass.wears(Label.IMPLEMENTING)) {
            beforePullRequest(pass);
            return Optional.empty();
        }
        return follow(pass, 1);
    }

    /**
     * Rebases the pull request, if it is behind the base and nothing stands in the way.
     *
     * @param nth counts the rebases in a row with no review between them
     */
    static Optional<Step> follow(Pass pass, int nth) {
        var checkouts = pass.checkouts();
        return peopleAreWaiting(pass)
                        || new ForkPoint(pass).upToDate(checkouts.pullHead())
                        || checkouts.worktree().checkedOutElsewhere()
                        || checkouts.catchUp() != Checkouts.Position.LEVEL
                        || !clean(checkouts.open())
                ? Optional.empty()
                : Optional.of(rebase(pass, nth));
    }

    /** Whether nothing that is on record about the present head would be voided by rewriting it. */
    private static boolean free(Pass pass) {
        var state = pass.state();
        boolean parked = pass.wears(Label.IMPLEMENTING)
                ? state.parked(Park.AGENT_TIMEOUT)
                : state.parked() && !state.parkedBeforePing();
        return pass.wears(Label.IMPLEMENTING, Label.VALIDATING, Label.DOCUMENTING, Label.IN_REVIEW, Label.FIXING)
                && !parked
                && Stream.of(
                                Keys.REPORT_SAVED,
                                Keys.REPORT_BOUND,
                                Keys.VERDICT,
                                Keys.APPROVED_HEAD,
                                Keys.INHERITED,
                                Keys.PLAN_PUBLISHING,
                                Keys.INCOMPLETE_RUN,
                                Keys.DOCS_SETTLED,
                                Keys.FIX_ASKED_AT)
                        .noneMatch(state::has)
                && !state.is(Keys.ROUND_OPEN)
                && !state.is(Keys.DRIFT_OPEN);
    }

    /** People come first: however often the base moves, their words reach the developer. */
    private static boolean peopleAreWaiting(Pass pass) {
        // These stages read nothing while a rewritten head lacks its report, so waiting for them would never end.
        boolean deaf = pass.state().has(Keys.REWRITE_DEBT) && pass.wears(Label.DOCUMENTING, Label.IN_REVIEW);
        return !deaf
                && (pass.conversation().unread().hasWords()
                        || pass.conversation().drifted());
    }

    /** Nothing is published yet, so the rebase is local. One that conflicts waits for the pull request. */
    private static void beforePullRequest(Pass pass) {
        if (pass.state().has(Keys.PUSHED) || pass.state().has(Keys.PULL)) {
            return;
        }
        var base = pass.checkouts().base();
        var worktree = pass.checkouts().open();
        var head = worktree.head();
        var fork = new ForkPoint(pass);
        if (!fork.upToDate(head)
                && !pass.state().holds(Late.EXEMPT, head)
                && !worktree.note(STUCK).equals(Optional.of(head + base))
                && !worktree.checkedOutElsewhere()
                && clean(worktree)
                && !(worktree.trial(base, fork.upstream(head)) instanceof Worktree.Rebase.Clean rebased
                        && worktree.move(head, rebased.commit()))) {
            worktree.note(STUCK, head + base);
        }
    }

    /** A reviewer's fix that could not be pushed keeps the refresh away, so the conflict stage pushes and rebases it. */
    private static Optional<Step> stuckFix(Pass pass) {
        var checkouts = pass.checkouts();
        return pass.wears(Label.FIXING)
                        && new FixRound(pass).fromReview()
                        && !pass.state().has(Late.MISSES)
                        && checkouts.position() == Checkouts.Position.AHEAD
                        && !pass.history().contains(checkouts.open().head(), checkouts.base())
                        && clean(checkouts.open())
                ? Optional.of(new Conflicts(pass)
                        .enter(
                                "`%s` has moved to %s while a fix waited to be pushed, so I will push the fix and rebase it."
                                        .formatted(pass.project().target().baseBranch(), pass.baseTip())))
                : Optional.empty();
    }

    private static Step rebase(Pass pass, int nth) {
        var head = pass.pull().head();
        var base = pass.checkouts().base();
        pass.state().unparkPing();
        var rebase = pass.checkouts().open().trial(base, new ForkPoint(pass).upstream(head));
        pass.checkouts().confirmPull();
        if (rebase instanceof Worktree.Rebase.Clean clean && !clean.commit().equals(base)) {
            return publish(pass, new LandedRebase.Landing(head, clean.commit(), base, nth));
        }
        if (rebase instanceof Worktree.Rebase.Conflicted conflicted) {
            pass.state().set(Keys.CONFLICT_FROM, head);
            return new Conflicts(pass)
                    .enter("%s conflicts with `%s` at %s, so the developer will rebase it.\n\n%s"
                            .formatted(
                                    head,
                                    pass.project().target().baseBranch(),
                                    base,
                                    pass.quoting().paths(conflicted.files())))
                    .again();
        }
        return pass.parks()
                .park(
                        Park.AUTO_BASE_REBASE_FAILED,
                        Text.paragraphs(
                                "I could not rebase #%d onto %s, and left it as it was."
                                        .formatted(pass.pull().number(), base),
                                rebase instanceof Worktree.Rebase.Failed failed
                                        ? pass.quoting().output(failed.reason())
                                        : ResolvingConflict.NOTHING_LEFT));
    }

    private static Step publish(Pass pass, LandedRebase.Landing rebase) {
        var candidate = Candidate.of(rebase.head(), rebase.from())
                .rewriting(rebase.from())
                .refusedAs(Park.AUTO_BASE_REBASE_PUSH_FAILED)
                .owing(state -> {
                    state.set(LandedRebase.LANDED, rebase);
                    state.get(Late.FROZEN).ifPresent(held -> state.set(RewriteDebts.HELD_REBASE, rebase.head()));
                });
        return Step.none()
                .then(new ResumeRebase(rebase.head()))
                .then(pass.publisher().publish(candidate, Step.none().again()));
    }

    /** A status that can't be read is the stage's to report. */
    private static boolean clean(Worktree worktree) {
        try {
            return !worktree.rebasing()
                    && worktree.onItsBranch()
                    && worktree.changes().isEmpty();
        } catch (GitFailure e) {
            LOG.warn("{} is not rebased: {}", worktree.path(), e.getMessage());
            return false;
        }
    }
}
