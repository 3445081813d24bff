package orchestrator.workflow.late;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.git.Names;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.state.Family;
import orchestrator.state.Markers;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.Reclaim;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a late split leaves outside its issue: a branch, and a snapshot that stays while any child may need it. */
public record Leftovers(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);
    private static final String REPAIR = "its size gate record to be repaired";

    /** Reclaims what can go now, and takes the ending only once nothing is owed. */
    public Step settleThen(Supplier<Step> ending) {
        var state = pass.state();
        if (state.damaged(Late.RESOURCES)
                || (state.damaged(Late.IDENTITY) && (state.has(Late.RESOURCES) || state.has(Late.CONSUMERS)))) {
            return waitFor(REPAIR);
        }
        oweSupersededBranch();
        var owed = state.list(Late.RESOURCES).stream()
                .filter(Late.Resource::owed)
                .sorted(Comparator.comparing(Late.Resource::kind).reversed())
                .toList();
        if (!pass.turn().retryDue() && owed.stream().anyMatch(Leftovers::failed)) {
            return waitFor("another try at deleting its branch or snapshot");
        }
        var free = owed.stream()
                .filter(resource -> resource.kind() == Late.Resource.Kind.BRANCH || snapshotFree(resource))
                .toList();
        var step = Step.none();
        for (int index = 0; index < free.size(); index++) {
            var resource = free.get(index);
            if (resource.kind() == Late.Resource.Kind.SNAPSHOT_REF && !failed(resource)) {
                LateEvents.enter(pass, resource.in(Late.Resource.State.RECLAIMING));
            }
            step = step.then(new Reclaim(resource, index == free.size() - 1));
        }
        if (!free.isEmpty()) {
            // The ending is decided on a new reading: people may act while the deletions take place.
            return step.again();
        }
        if (state.damaged(Late.CONSUMERS)) {
            return waitFor(REPAIR);
        }
        return owed.isEmpty() ? ending.get() : waitFor("the issues that may use its snapshot to close");
    }

    /** For an issue that was planned again and built whole: its snapshots go with it, unless an orphan is still open. */
    public Step releaseSnapshots() {
        return pass.state().list(Late.RESOURCES).stream()
                .filter(resource ->
                        resource.owed() && resource.kind() == Late.Resource.Kind.SNAPSHOT_REF && snapshotUnused())
                .map(snapshot -> Step.none().then(new Reclaim(snapshot, false)))
                .reduce(Step.none(), Step::then);
    }

    public static boolean failed(Late.Resource resource) {
        return resource.owed() && resource.state() == Late.Resource.State.FAILED;
    }

    /** Once the children are announced, the snapshot has taken the branch's place, however the split ended. */
    private void oweSupersededBranch() {
        var state = pass.state();
        boolean announced = LateCycle.of(state)
                .filter(cycle -> state.is(Late.ANNOUNCED)
                        || pass.said(pass.number(), cycle.splitReceipt()).isPresent())
                .isPresent();
        if (announced
                && state.list(Late.RESOURCES).stream()
                        .noneMatch(resource -> resource.kind() == Late.Resource.Kind.BRANCH)) {
            new Late.Resource(Late.Resource.Kind.BRANCH, pass.branch(), Late.Resource.State.PENDING).enter(state);
        }
    }

    /** A deletion that was cut short after the ref went is finished, whoever has been reopened since. */
    public boolean snapshotFree(Late.Resource snapshot) {
        return (snapshotUnused() && (snapshot.state() != Late.Resource.State.RETAINED || consumersWhole()))
                || (pass.state().list(Late.RESOURCES).contains(snapshot.in(Late.Resource.State.RECLAIMING))
                        && !pass.state().damaged(Late.CONSUMERS)
                        && !pass.project()
                                .git()
                                .remote()
                                .list(snapshot.target())
                                .containsKey(snapshot.target()));
    }

    /** Whether every issue that may have been pointed at the snapshot is on the list. A cancellation seals it. */
    private boolean consumersWhole() {
        var state = pass.state();
        var children = state.list(Family.CHILDREN);
        boolean sealed = state.get(Late.IDENTITY)
                .filter(id -> state.holds(Late.SEALED, id.cycleId()))
                .isPresent();
        return !state.damaged(Late.PHASE)
                && state.list(Late.CONSUMERS).containsAll(children)
                && (sealed || children.size() >= state.count(Family.EXPECTED_CHILDREN));
    }

    /** Labels don't count: only that every issue that was pointed at the snapshot is closed. */
    private boolean snapshotUnused() {
        return !pass.state().damaged(Late.CONSUMERS)
                && pass.state().list(Late.CONSUMERS).stream()
                        .noneMatch(consumer -> pass.project()
                                .github()
                                .issue(consumer)
                                .filter(Issue::open)
                                .isPresent());
    }

    /** Whether a person has reopened, merged or pushed to the pull request that a split closed. */
    public boolean supersededPullRevived() {
        return LateCycle.in(LateCycle.Status.SPLIT, pass.state())
                .flatMap(LateCycle::publication)
                .filter(over -> {
                    var pull = pass.pull(over.publishedPrNumber());
                    return pull.state() != PullRequest.State.CLOSED
                            || !pull.head().equals(over.publishedSha());
                })
                .isPresent();
    }

    /** The ancestry of a child of this issue, with the snapshot if the issue still holds one; empty outside a late lineage. */
    public Optional<Late.Ancestry> ancestryOfChildren() {
        var state = pass.state();
        var base = pass.project().target().baseBranch();
        var own = LateCycle.of(state).flatMap(cycle -> promisedBy(pass, cycle)).map(ancestry -> {
            boolean released = state.list(Late.RESOURCES)
                    .contains(new Late.Resource(
                            Late.Resource.Kind.SNAPSHOT_REF,
                            requireNonNull(ancestry.snapshotRef()),
                            Late.Resource.State.RECONCILED));
            return released ? ancestry.withoutSnapshot() : ancestry;
        });
        return own.or(() -> state.get(Late.ANCESTRY)
                .map(above -> new Late.Ancestry(
                        above.rootIssue(),
                        above.depth() + 1,
                        pass.number(),
                        above.cycleId(),
                        above.generation(),
                        null,
                        null,
                        null,
                        base)));
    }

    /** The ancestry, snapshot included, that a cycle gives the children of its split. */
    public static Optional<Late.Ancestry> promisedBy(Pass owner, LateCycle cycle) {
        var id = cycle.identity();
        return cycle.frozen()
                .map(frozen -> new Late.Ancestry(
                        id.rootIssue(),
                        requireNonNullElse(id.lineageDepth(), Late.MAX_DEPTH) + 1,
                        owner.number(),
                        id.cycleId(),
                        id.generation(),
                        Names.snapshot(owner.number(), id.cycleId(), id.generation()),
                        frozen.candidateSha(),
                        true,
                        owner.project().target().baseBranch()));
    }

    /** Tells a child's developer how to use the snapshot; empty when there is none. */
    public String reuseInstructions(Late.Ancestry ancestry) {
        return ancestry.snapshotRef() == null
                ? ""
                : pass.prompts()
                        .render(
                                "snapshot",
                                Map.of(
                                        "ref", ancestry.snapshotRef(),
                                        "mirror",
                                                pass.project()
                                                        .git()
                                                        .names()
                                                        .snapshotMirror(
                                                                ancestry.parent(),
                                                                ancestry.cycleId(),
                                                                ancestry.generation()),
                                        "commit", requireNonNull(ancestry.snapshotSha()),
                                        "base_commit",
                                                pass.state()
                                                        .get(Late.FROZEN)
                                                        .orElseThrow()
                                                        .baseSha(),
                                        "remote", pass.project().target().remote(),
                                        "lineage",
                                                "root #%d, parent #%d, depth %d of %d, cycle %d, generation %d"
                                                        .formatted(
                                                                ancestry.rootIssue(),
                                                                ancestry.parent(),
                                                                ancestry.depth(),
                                                                Late.MAX_DEPTH,
                                                                ancestry.cycleId(),
                                                                ancestry.generation())));
    }

    public static String releaseReceipt(int owner, int cycle, int generation) {
        return Markers.of("late-release owner=%d cycle=%d generation=%d".formatted(owner, cycle, generation));
    }

    private Step waitFor(String what) {
        LOG.info("{}: its ending waits for {}", pass, what);
        return Step.none().waitingFor(what).retryLater();
    }
}
