package orchestrator.cli;

import java.util.List;
import java.util.Map;
import orchestrator.stage.Documenting;
import orchestrator.stage.Implementing;
import orchestrator.stage.Pickup;
import orchestrator.stage.base.BaseRefresh;
import orchestrator.stage.base.LandedRebase;
import orchestrator.stage.base.ResolvingConflict;
import orchestrator.stage.fixing.Fixing;
import orchestrator.stage.guard.CommandHints;
import orchestrator.stage.guard.Endings;
import orchestrator.stage.guard.Inheritance;
import orchestrator.stage.guard.Limits;
import orchestrator.stage.guard.MergeQueue;
import orchestrator.stage.guard.Retargeted;
import orchestrator.stage.guard.Seed;
import orchestrator.stage.inreview.InReview;
import orchestrator.stage.late.Adjudication;
import orchestrator.stage.late.Cancellation;
import orchestrator.stage.late.HeldLabel;
import orchestrator.stage.late.SnapshotReuse;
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
                List.of(new Cancellation(), new HandOver()::unfinished, new Endings()),
                List.of(
                        new CommandHints(),
                        new MergeQueue(),
                        new Retargeted(),
                        new Limits(),
                        new Seed(),
                        new HeldLabel(),
                        new Inheritance(),
                        new LandedRebase(),
                        new SnapshotReuse(),
                        new HandOver()),
                new BaseRefresh(),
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
