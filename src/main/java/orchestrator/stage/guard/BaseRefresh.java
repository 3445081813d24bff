package orchestrator.stage.guard;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.delivery.AnnounceRebase;
import orchestrator.delivery.Conflicts;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.Checkout;
import orchestrator.git.GitFailure;
import orchestrator.git.Worktree;
import orchestrator.publish.Candidate;
import orchestrator.publish.FollowBase;
import orchestrator.publish.ForkPoint;
import orchestrator.publish.WorkState;
import orchestrator.review.ConflictState;
import orchestrator.review.DocsState;
import orchestrator.review.EvidenceFile;
import orchestrator.review.FixRound;
import orchestrator.review.PingState;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.sizegate.ExemptionState;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.SizeGate;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an existing worktree on the moving base: a clean rebase is published, and a conflict goes to its own stage. */
public final class BaseRefresh implements Guard {
    private static final Logger LOG = LoggerFactory.getLogger(BaseRefresh.class);

    /** The head and base that would not rebase, so that they are not tried on every tick. */
    private static final String STUCK = "stuck";

    @Override
    public Step check(View view, Function<View, Step> rest) {
        return refresh(view).orElseGet(() -> rest.apply(view));
    }

    private static Optional<Step> refresh(View view) {
        var git = view.git();
        if (view.label().isEmpty() && git.lastKnownBase().isEmpty()) {
            // Throws, naming the branch, before an issue is picked up for a base that does not exist.
            view.baseTip();
        }
        if (!git.hasFolder()) {
            return Optional.empty();
        }
        if (view.retrying()) {
            return stuckFix(view);
        }
        if (!free(view)) {
            return Optional.empty();
        }
        if (view.wears(Label.IMPLEMENTING)) {
            return beforePullRequest(view);
        }
        return peopleAreWaiting(view)
                        || new ForkPoint(view).upToDate(git.pullHead())
                        || git.checkout().checkedOutElsewhere()
                        || git.catchUp() != Checkouts.Position.LEVEL
                        || !clean(git.open())
                ? Optional.empty()
                : Optional.of(view.after(PingState.parkLifted(), BaseRefresh::rebase));
    }

    /** Whether no feature is in the middle of something that a new head would void. */
    private static boolean free(View view) {
        boolean parked = view.wears(Label.IMPLEMENTING)
                ? view.parked(Park.AGENT_TIMEOUT)
                : view.with(PingState.parkLifted()).parked();
        return view.wears(Label.IMPLEMENTING, Label.VALIDATING, Label.DOCUMENTING, Label.IN_REVIEW, Label.FIXING)
                && !parked
                && !ReportState.of(view).hasDraft()
                && !ReviewState.of(view).inProgress()
                && !WorkState.of(view).tiedToHead()
                && !DiscussionState.of(view).inFlight()
                && DocsState.of(view).pushed().isEmpty()
                && FixRound.of(view).fromReview()
                && !ReadState.of(view).editUnanswered();
    }

    /** People come first: however often the base moves, their words reach the developer. */
    private static boolean peopleAreWaiting(View view) {
        var conversation = new Conversation(view);
        // These stages read nothing while a rewritten head lacks its report, so waiting for them would never end.
        boolean deaf = ReportState.of(view).rewrittenOnRecord() && view.wears(Label.DOCUMENTING, Label.IN_REVIEW);
        return !deaf && (conversation.unread().hasWords() || conversation.drifted());
    }

    /** Nothing is published yet, so the rebase is local. One that conflicts waits for the pull request. */
    private static Optional<Step> beforePullRequest(View view) {
        if (Branch.of(view).published()) {
            return Optional.empty();
        }
        var base = view.git().base();
        var checkout = view.git().open();
        var head = checkout.head();
        if (new ForkPoint(view).upToDate(head)
                || ExemptionState.of(view).names(head)
                || checkout.note(STUCK).equals(Optional.of(head + base))
                || checkout.checkedOutElsewhere()
                || !clean(checkout)) {
            return Optional.empty();
        }
        if (new ForkPoint(view).trial() instanceof Worktree.Rebase.Clean rebased) {
            return Optional.of(Step.of(new FollowBase(head, rebased.commit())).continueNow());
        }
        checkout.note(STUCK, head + base);
        return Optional.empty();
    }

    /** A reviewer's fix that could not be pushed keeps the refresh away, so the conflict stage pushes and rebases it. */
    private static Optional<Step> stuckFix(View view) {
        var git = view.git();
        return view.wears(Label.FIXING)
                        && FixRound.of(view).fromReview()
                        && GateState.of(view).misses() == 0
                        && git.position() == Checkouts.Position.AHEAD
                        && !git.upToDate(git.open().head())
                        && clean(git.open())
                ? Optional.of(new Conflicts(view)
                        .enter(
                                "`%s` has moved to %s while a fix waited to be pushed, so I will push the fix and rebase it."
                                        .formatted(view.target().baseBranch(), view.baseTip())))
                : Optional.empty();
    }

    private static Step rebase(View view) {
        var head = view.pull().head();
        var base = view.git().base();
        var rebase = new ForkPoint(view).trial();
        view.git().confirmPull();
        if (rebase instanceof Worktree.Rebase.Clean clean && !clean.commit().equals(base)) {
            return publish(view, head, clean.commit());
        }
        if (rebase instanceof Worktree.Rebase.Conflicted conflicted) {
            return new Conflicts(view)
                    .enter("%s conflicts with `%s` at %s, so the developer will rebase it.\n\n%s"
                            .formatted(
                                    head,
                                    view.target().baseBranch(),
                                    base,
                                    view.quoting().paths(conflicted.files())))
                    .with(ConflictState.begunOn(head))
                    .continueNow();
        }
        return Step.park(
                Park.AUTO_BASE_REBASE_FAILED,
                Text.paragraphs(
                        "I could not rebase #%d onto %s, and left it as it was."
                                .formatted(view.pull().number(), base),
                        rebase instanceof Worktree.Rebase.Failed failed
                                ? view.quoting().output(failed.reason())
                                : Conflicts.NOTHING_LEFT));
    }

    private static Step publish(View view, String from, String head) {
        var reports = new Reports(view);
        var needsReport = reports.rewritten(from, head);
        if (!reports.roomFor(needsReport)) {
            return Step.park(
                    Park.AUTO_BASE_REBASE_UNRECORDED_DEBT,
                    "My pinned comment has no room to note that the rebase %s needs a new report, so I have not pushed it. Make room in that comment."
                            .formatted(head));
        }
        var candidate = Candidate.of(Candidate.Kind.REBASE, head, from)
                .rewriting(from)
                .recording(needsReport, ReviewState.afresh(), new EvidenceFile(view).voidedBy(head));
        var announced = Step.of(new AnnounceRebase(
                head,
                ":arrows_counterclockwise: Rebased onto `%s` as %s. The new head gets its own report and review."
                        .formatted(view.target().baseBranch(), head)));
        return new SizeGate(view)
                .publish(
                        candidate,
                        (view.wears(Label.VALIDATING) ? announced : announced.moveTo(Label.VALIDATING)).continueNow());
    }

    /** A status that can't be read is the stage's to report. */
    private static boolean clean(Checkout checkout) {
        try {
            return !checkout.rebasing()
                    && checkout.onItsBranch()
                    && checkout.changes().isEmpty();
        } catch (GitFailure e) {
            LOG.warn("{} is not rebased: {}", checkout.path(), e.getMessage());
            return false;
        }
    }
}
