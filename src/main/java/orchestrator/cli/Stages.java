package orchestrator.cli;

import java.util.List;
import java.util.Map;
import orchestrator.delivery.Restart;
import orchestrator.legacy.HalfDoneSteps;
import orchestrator.legacy.UnmadeMoves;
import orchestrator.legacy.UnsaidNotices;
import orchestrator.review.PendingEvidence;
import orchestrator.run.CarryOn;
import orchestrator.stage.base.BaseRefresh;
import orchestrator.stage.base.NeededRebase;
import orchestrator.stage.conflict.ResolvingConflict;
import orchestrator.stage.documenting.Documenting;
import orchestrator.stage.fixing.Fixing;
import orchestrator.stage.guard.CommandHints;
import orchestrator.stage.guard.Dependencies;
import orchestrator.stage.guard.Endings;
import orchestrator.stage.guard.Limits;
import orchestrator.stage.guard.MergeQueue;
import orchestrator.stage.guard.OutsidersWords;
import orchestrator.stage.guard.Retargeted;
import orchestrator.stage.guard.Seed;
import orchestrator.stage.guard.Stop;
import orchestrator.stage.implementing.Implementing;
import orchestrator.stage.inreview.InReview;
import orchestrator.stage.oversized.Adjudication;
import orchestrator.stage.oversized.Cancellation;
import orchestrator.stage.oversized.HeldLabel;
import orchestrator.stage.oversized.SnapshotReuse;
import orchestrator.stage.oversized.WaitingCommit;
import orchestrator.stage.pickup.Pickup;
import orchestrator.stage.planning.Decomposing;
import orchestrator.stage.planning.Ready;
import orchestrator.stage.planning.Waiting;
import orchestrator.stage.talk.Discussion;
import orchestrator.stage.talk.HandOver;
import orchestrator.stage.talk.Question;
import orchestrator.stage.validating.Validating;
import orchestrator.state.Label;
import orchestrator.workflow.Dispatcher;
import orchestrator.workflow.Workflow;

/** Which guard is asked when, and which stage serves which label. */
final class Stages {
    private Stages() {}

    static Workflow workflow() {
        return new Workflow(new Dispatcher(
                List.of(Restart::onCommand, new Cancellation(), new HandOver()::unfinished, new Endings()),
                List.of(
                        new CommandHints(),
                        new Stop(),
                        new MergeQueue(),
                        new Retargeted(),
                        new UnsaidNotices(),
                        new Limits(),
                        CarryOn::check,
                        new Seed(),
                        new Dependencies(),
                        new HeldLabel(),
                        new WaitingCommit(),
                        new HalfDoneSteps(),
                        PendingEvidence::resume,
                        new UnmadeMoves(),
                        InReview::leaveParked,
                        new SnapshotReuse(),
                        new HandOver(),
                        new OutsidersWords()),
                new BaseRefresh(),
                new NeededRebase(),
                new Pickup(),
                Map.ofEntries(
                        Map.entry(Label.DECOMPOSING, new Adjudication(new Decomposing())),
                        Map.entry(Label.BLOCKED, new Waiting()),
                        Map.entry(Label.UMBRELLA, new Waiting()),
                        Map.entry(Label.QUESTION, new Question()),
                        Map.entry(Label.DISCUSSION, new Discussion()),
                        Map.entry(Label.READY, new Ready()),
                        Map.entry(Label.IMPLEMENTING, new Implementing()),
                        Map.entry(Label.VALIDATING, new Validating()),
                        Map.entry(Label.DOCUMENTING, new Documenting()),
                        Map.entry(Label.IN_REVIEW, new InReview()),
                        Map.entry(Label.FIXING, new Fixing()),
                        Map.entry(Label.RESOLVING_CONFLICT, new ResolvingConflict()))));
    }
}
