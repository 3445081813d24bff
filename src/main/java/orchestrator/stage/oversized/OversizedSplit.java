package orchestrator.stage.oversized;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Branch;
import orchestrator.engine.Milestone;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.Names;
import orchestrator.publish.WorkState;
import orchestrator.review.FixRound;
import orchestrator.review.ReportState;
import orchestrator.sizegate.ClosePull;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.CyclePhase;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HoldPull;
import orchestrator.sizegate.Measurement;
import orchestrator.sizegate.Publication;
import orchestrator.sizegate.PushSnapshot;
import orchestrator.sizegate.Reclaim;
import orchestrator.sizegate.Ruling;
import orchestrator.sizegate.Snapshots;
import orchestrator.split.Children;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.split.ListChildren;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** Splits a held candidate: a snapshot of it, children over that snapshot, and its own pull request and branch retired. */
record OversizedSplit(View view, Cycle cycle) {
    /** Whether this generation has children, or a snapshot in any state. */
    static boolean begun(View view) {
        var ledger = SplitLedger.of(view);
        return !ledger.children().isEmpty()
                || GateState.of(view)
                        .id()
                        .filter(id -> !ledger.statesOf(Names.snapshot(id.currentIssue(), id.cycleId(), id.generation()))
                                .isEmpty())
                        .isPresent();
    }

    /** Records a child that was created just before a crash whose outbox is lost, or by the original. */
    Change unrecordedChild() {
        int next = SplitLedger.of(view).children().size();
        return begun(view) && next < Family.of(view).expected().orElse(0)
                ? Children.findLate(view, childReceipt(next)).orElse(Change.NONE)
                : Change.NONE;
    }

    Step carryOut(Ruling ruling) {
        // What people said to the adjudication has been answered, and is no edit to the umbrella.
        var answered = new Conversation(view).requirementsSeen().onlyIf(!Guidance.edited(view));
        return obstacle()
                .map(why -> GateEvents.failed(
                        view,
                        "child_create_failed",
                        Step.park(Park.LATE_CHILDREN_FAILED, "I created no sub-issue: " + why + ".")))
                .orElseGet(() -> view.after(
                        answered.and(unrecordedChild()), next -> new OversizedSplit(next, cycle).split(ruling)));
    }

    private Step split(Ruling ruling) {
        var snapshots = new Snapshots(view);
        var ancestry = snapshots.ancestryOfChildren().orElseThrow();
        var ref = requireNonNull(ancestry.snapshotRef());
        var ledger = SplitLedger.of(view);
        var branch = new Resource(Resource.Kind.BRANCH, view.git().branch(), Resource.State.PENDING);
        return Step.of(
                        Family.begun(Optional.empty(), true, ledger.children()),
                        GateState.at(CyclePhase.SPLITTING),
                        SplitLedger.entered(new Resource(Resource.Kind.SNAPSHOT_REF, ref, Resource.State.PENDING))
                                .onlyIf(ledger.statesOf(ref).isEmpty()))
                .then(new PushSnapshot(ref, snapshots.mirror(ancestry), cycle.candidate()))
                .then(snapshots
                        .children(Optional.of(ancestry))
                        .create(ruling.children(), ledger.children().size(), this::childReceipt, true))
                .then(new ListChildren(
                        ":scissors: %s was too large, so its work is split over these sub-issues. It is kept as `%s` for them to reuse, and this issue closes when they are all done."
                                .formatted(cycle.candidate(), ref),
                        cycle.splitReceipt()))
                .onceLanded(
                        SplitLedger.childrenAnnounced(),
                        GateState.at(CyclePhase.SUPERSEDING),
                        Milestone.DECOMPOSED.at(view.now()))
                .then(closePull(ref))
                .moveTo(Label.UMBRELLA)
                .onceLanded(attemptForgotten(branch.target()))
                .then(new Reclaim(branch, false))
                .continueNow();
    }

    private Optional<String> obstacle() {
        var id = cycle.identity();
        var descent = Descent.of(view);
        if (!id.maySplit()) {
            return Optional.of("this issue is as many splits deep as it may be");
        }
        boolean contradicted = descent.ancestry()
                .filter(above ->
                        above.rootIssue() != id.rootIssue() || !Objects.equals(above.depth(), id.lineageDepth()))
                .isPresent();
        return Optional.of(
                        "the record of earlier splits in my pinned comment is damaged. Restore it from its edit history")
                .filter(why -> contradicted
                        || descent.damaged()
                        || SplitLedger.of(view).damaged());
    }

    private String childReceipt(int index) {
        return Markers.of("late-child:issue=%d:%s:index=%d".formatted(view.number(), cycle.scope(), index));
    }

    private Step closePull(String ref) {
        var text =
                ":scissors: Superseded: #%d has been split into sub-issues, which may reuse this work from `%s` (%s)."
                        .formatted(view.number(), ref, cycle.candidate());
        var receipt = Markers.of("late-supersession:issue=%d:%s".formatted(view.number(), cycle.scope()));
        return cycle.pullNumber()
                .map(pull -> Step.of(new HoldPull(false))
                        .then(new ClosePull(
                                pull,
                                cycle.publication()
                                        .map(Publication::publishedSha)
                                        .orElse(""),
                                text,
                                receipt)))
                .orElse(Step.none());
    }

    /** Nothing of the superseded attempt may be taken for the issue's own work later. */
    private Change attemptForgotten(String branch) {
        return Change.all(
                GateState.at(CyclePhase.CLEANING_UP),
                GateState.measured(
                        new Measurement(cycle.candidate(), cycle.measured().baseSha(), null, null)),
                GateState.holding(Optional.empty()),
                GateState.withBaseline(Optional.empty()),
                GateState.ruled(Optional.empty()),
                Branch.named(branch),
                Branch.superseded(),
                ReportState.superseded(),
                Revision.commitForgotten(),
                WorkState.inheriting(Optional.empty()),
                WorkState.leftUnfinished(Optional.empty()),
                ReadState.awaitingAnswerToEdit(false),
                FixRound.forgotten());
    }
}
