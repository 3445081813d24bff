package orchestrator.stage.base;

import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.delivery.AnnounceRebase;
import orchestrator.delivery.Conflicts;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.git.Checkout;
import orchestrator.git.GitFailure;
import orchestrator.git.Worktree;
import orchestrator.publish.Candidate;
import orchestrator.publish.Finishing;
import orchestrator.publish.ForkPoint;
import orchestrator.publish.WorkState;
import orchestrator.review.ConflictState;
import orchestrator.review.DocsState;
import orchestrator.review.EvidenceFile;
import orchestrator.review.FixRound;
import orchestrator.review.PingState;
import orchestrator.review.RebaseState;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SamePatch;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the pull request on its base. A clean rebase is pushed, and a conflict goes to its own stage. */
record Rebase(View view) {
    private static final Logger LOG = LoggerFactory.getLogger(Rebase.class);

    /** Whether no feature is in the middle of something that a changed patch would void. */
    boolean voidsNothing() {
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
    boolean peopleAreWaiting() {
        var conversation = new Conversation(view);
        // These stages read nothing while a rewritten head lacks its report, so waiting for them would never end.
        boolean deaf = ReportState.of(view).rewrittenOnRecord() && view.wears(Label.DOCUMENTING, Label.IN_REVIEW);
        return !deaf && (conversation.unread().hasWords() || conversation.drifted());
    }

    boolean upToDate() {
        return new ForkPoint(view).upToDate(view.git().pullHead());
    }

    /** Whether the pull request is behind, and its checkout holds that and nothing else. */
    boolean possible() {
        var git = view.git();
        return !upToDate()
                && !git.checkout().checkedOutElsewhere()
                && git.catchUp() == Checkouts.Position.LEVEL
                && clean(git.open());
    }

    Step attempt() {
        return view.after(PingState.parkLifted(), next -> new Rebase(next).follow(trial()));
    }

    /** The same, but only if it costs no report, review or resolution. */
    Optional<Step> attemptIfFree() {
        return trial() instanceof Worktree.Rebase.Clean clean && keepsThePatch(clean.commit())
                ? Optional.of(pushSamePatch(clean.commit()))
                : Optional.empty();
    }

    /** A status that can't be read is the stage's to report. */
    static boolean clean(Checkout checkout) {
        try {
            return !checkout.rebasing()
                    && checkout.onItsBranch()
                    && checkout.changes().isEmpty();
        } catch (GitFailure e) {
            LOG.warn("{} is not rebased: {}", checkout.path(), e.getMessage());
            return false;
        }
    }

    private Worktree.Rebase trial() {
        var trial = new ForkPoint(view).trial();
        view.git().confirmPull();
        return trial;
    }

    private Step follow(Worktree.Rebase trial) {
        var head = view.pull().head();
        var base = view.git().base();
        if (trial instanceof Worktree.Rebase.Clean clean && !clean.commit().equals(base)) {
            return keepsThePatch(clean.commit()) ? pushSamePatch(clean.commit()) : pushForReview(clean.commit());
        }
        if (trial instanceof Worktree.Rebase.Conflicted conflicted) {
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
                        trial instanceof Worktree.Rebase.Failed failed
                                ? view.quoting().output(failed.reason())
                                : Conflicts.NOTHING_LEFT));
    }

    /** A head that still lacks the report of an earlier rewrite has nothing to keep. */
    private boolean keepsThePatch(String rebased) {
        var head = view.pull().head();
        var base = view.git().base();
        var patches = view.git().patches();
        return view.setting(Setting.BASE_REFRESH) == Setting.Refreshes.NEEDED
                && !rebased.equals(base)
                && !ReportState.of(view).rewrittenOnRecord()
                && weKnow(head)
                && patches.id(new ForkPoint(view).of(head), head).equals(patches.id(base, rebased));
    }

    /** Our rebase of a person's push must not pass for a head of our own. */
    private boolean weKnow(String head) {
        return Branch.of(view).wePushed(head)
                || DocsState.of(view).lookedAt(head)
                || ReportState.of(view).postedFor(head);
    }

    private Step pushSamePatch(String unsigned) {
        var rebased = new Finishing(view).signed(unsigned);
        var from = view.pull().head();
        return new SizeGate(view)
                .publish(
                        SamePatch.rewrite(Candidate.Kind.REBASE, from, rebased, from)
                                .recording(RebaseState.rebasedAs(rebased)),
                        Step.none()
                                .note("Rebased onto the base branch, which left the change as it was.")
                                .emit(new Event.BaseRebased(ReviewState.facts(view, rebased), "auto_clean_rebase"))
                                .continueNow());
    }

    private Step pushForReview(String rebased) {
        var from = view.pull().head();
        var reports = new Reports(view);
        var needsReport = reports.rewritten(from, rebased);
        if (!reports.roomFor(needsReport)) {
            return Step.park(
                    Park.AUTO_BASE_REBASE_UNRECORDED_DEBT,
                    "My pinned comment has no room to note that the rebase %s needs a new report, so I have not pushed it. Make room in that comment."
                            .formatted(rebased));
        }
        var candidate = Candidate.of(Candidate.Kind.REBASE, rebased, from)
                .rewriting(from)
                .recording(needsReport, ReviewState.afresh(), new EvidenceFile(view).voidedBy(rebased));
        var announced = Step.of(new AnnounceRebase(
                rebased,
                ":arrows_counterclockwise: Rebased onto `%s` as %s. The new head gets its own report and review."
                        .formatted(view.target().baseBranch(), rebased)));
        return new SizeGate(view)
                .publish(
                        candidate,
                        (view.wears(Label.VALIDATING) ? announced : announced.moveTo(Label.VALIDATING)).continueNow());
    }
}
