package orchestrator.stage.late;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.git.Names;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Children;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.ClosePull;
import orchestrator.workflow.effect.CreateChild;
import orchestrator.workflow.effect.HoldPull;
import orchestrator.workflow.effect.ListChildren;
import orchestrator.workflow.effect.PushSnapshot;
import orchestrator.workflow.effect.Reclaim;
import orchestrator.workflow.late.LateEvents;
import orchestrator.workflow.late.Leftovers;

/** Splits a held candidate: a snapshot of it, children over that snapshot, and its own pull request and branch retired. */
record LateSplit(Pass pass, LateCycle cycle) {
    /** Whether this generation has children, or a snapshot in any state. */
    static boolean begun(PinnedState state) {
        var snapshot =
                state.get(Late.IDENTITY).map(id -> Names.snapshot(id.currentIssue(), id.cycleId(), id.generation()));
        return !state.list(Late.SPLIT_CHILDREN).isEmpty()
                || state.list(Late.RESOURCES).stream()
                        .anyMatch(resource -> snapshot.equals(Optional.of(resource.target())));
    }

    /** Records a child that was created just before a crash whose outbox is lost, or by the original daemon. */
    void adoptUnrecordedChild() {
        var state = pass.state();
        int next = state.list(Late.SPLIT_CHILDREN).size();
        if (begun(state) && next < state.count(Family.EXPECTED_CHILDREN)) {
            new CreateChild("", "", childReceipt(next), pass.issue().createdAt(), true, true).landed(pass);
        }
    }

    Step carryOut(Late.Ruling ruling) {
        var state = pass.state();
        var identity = cycle.identity();
        var obstacle = obstacle();
        if (obstacle.isPresent()) {
            LateEvents.failure(pass, "child_create_failed");
            return pass.parks().park(Park.LATE_CHILDREN_FAILED, "I created no child: " + obstacle.get() + ".");
        }
        if (!Guidance.edited(pass)) {
            // What people said to the adjudication has been answered, and is no edit to the umbrella.
            state.set(Keys.REQUIREMENTS, pass.conversation().requirements().hash());
        }
        adoptUnrecordedChild();
        var ancestry = new Leftovers(pass).ancestryOfChildren().orElseThrow();
        var ref = requireNonNull(ancestry.snapshotRef());
        var made = state.list(Late.SPLIT_CHILDREN);
        state.set(Family.CHILDREN, made);
        state.set(Family.UMBRELLA, true);
        state.clear(Family.SPLIT_ATTEMPT);
        state.set(Late.PHASE, Late.Phase.SPLITTING);
        if (state.list(Late.RESOURCES).stream()
                .noneMatch(resource -> resource.target().equals(ref))) {
            new Late.Resource(Late.Resource.Kind.SNAPSHOT_REF, ref, Late.Resource.State.PENDING).enter(state);
        }
        var branch = new Late.Resource(Late.Resource.Kind.BRANCH, pass.branch(), Late.Resource.State.PENDING);
        var now = pass.now();
        return Step.none()
                .then(new PushSnapshot(
                        ref,
                        pass.project()
                                .git()
                                .names()
                                .snapshotMirror(pass.number(), identity.cycleId(), identity.generation()),
                        cycle.candidate()))
                .then(new Children(pass)
                        .create(ruling.children(), made.size(), this::childReceipt, Optional.of(ancestry), true))
                .then(new ListChildren(
                        ":scissors: %s was too large, so its work is split over these children. It is kept as `%s` for them to reuse, and this issue is now their umbrella."
                                .formatted(cycle.candidate(), ref),
                        cycle.splitReceipt()))
                .pin(later -> {
                    later.set(Late.ANNOUNCED, true);
                    later.set(Late.PHASE, Late.Phase.SUPERSEDING);
                    later.set(Keys.DECOMPOSED_AT, now);
                })
                .then(supersede(
                        ref, Markers.of("late-supersession:issue=%d:%s".formatted(pass.number(), cycle.scope()))))
                .moveTo(Label.UMBRELLA)
                .pin(later -> retire(later, branch.target()))
                .then(new Reclaim(branch, false))
                .again();
    }

    private Optional<String> obstacle() {
        var state = pass.state();
        var identity = cycle.identity();
        if (!identity.maySplit()) {
            return Optional.of("this issue is as many splits deep as it may be");
        }
        boolean contradicted = state.get(Late.ANCESTRY)
                .filter(above -> above.rootIssue() != identity.rootIssue()
                        || !Objects.equals(above.depth(), identity.lineageDepth()))
                .isPresent();
        return Optional.of(
                        "the lineage or the ledger in my pinned comment is damaged. Restore it from its edit history")
                .filter(why -> contradicted
                        || Stream.of(Late.ANCESTRY, Late.RESOURCES, Late.CONSUMERS)
                                .anyMatch(state::damaged));
    }

    private String childReceipt(int index) {
        return Markers.of("late-child:issue=%d:%s:index=%d".formatted(pass.number(), cycle.scope(), index));
    }

    private Step supersede(String ref, String receipt) {
        var text = ":scissors: Superseded: #%d has been split into children, which may reuse this work from `%s` (%s)."
                .formatted(pass.number(), ref, cycle.candidate());
        return cycle.pullNumber()
                .map(pull -> Step.none()
                        .then(new HoldPull(false))
                        .then(new ClosePull(
                                pull,
                                cycle.publication()
                                        .map(Late.Publication::publishedSha)
                                        .orElse(""),
                                text,
                                receipt)))
                .orElse(Step.none());
    }

    /** Nothing of the superseded attempt may be taken for the issue's own work later. */
    private void retire(PinnedState state, String branch) {
        state.set(Late.PHASE, Late.Phase.CLEANING_UP);
        state.set(
                Late.FROZEN, new Late.Frozen(cycle.candidate(), cycle.measured().baseSha(), null, null));
        state.set(Keys.BRANCH, branch);
        state.clear(
                Late.HOLD,
                Late.BASELINE,
                Late.RULING,
                Keys.PULL,
                Keys.PUSHED,
                Keys.PUSHED_OVER,
                Keys.PUSHED_TO,
                Keys.REPORT_SAVED,
                Keys.REPORT_OWED,
                Keys.UNREPORTED_WORK);
        state.clear(
                Keys.REWRITE_DEBT,
                Keys.APPROVED_HEAD,
                Keys.DOCS_SETTLED,
                Keys.CONFLICT_SETTLED,
                Keys.INHERITED,
                Keys.INCOMPLETE_RUN,
                Keys.DRIFT_OPEN);
        FixRound.forget(state);
    }
}
