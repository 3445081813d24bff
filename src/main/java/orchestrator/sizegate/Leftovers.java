package orchestrator.sizegate;

import java.util.Comparator;
import java.util.function.Function;
import java.util.stream.IntStream;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.split.Family;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.state.Change;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the gate's split leaves outside its issue: a branch, and a snapshot that stays while any child may need it. */
public record Leftovers(View view) {
    private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);
    private static final String REPAIR = "its size gate record to be repaired";

    /** Deletes what can go now, and takes the ending only once nothing is left. */
    public Step clearThen(Function<View, Step> ending) {
        var ledger = SplitLedger.of(view);
        if (ledger.resourcesDamaged() || (GateState.of(view).isDamaged(GateState.Part.ID) && !ledger.isEmpty())) {
            return waitFor(REPAIR);
        }
        return view.after(supersededBranch(), entered -> new Leftovers(entered).deleteThen(ending));
    }

    /** For an issue that was planned again and built whole: its snapshots go with it, unless an orphan is still open. */
    public Step releaseSnapshots() {
        return Step.of(SplitLedger.of(view).resources().stream()
                .filter(resource ->
                        resource.undeleted() && resource.kind() == Resource.Kind.SNAPSHOT_REF && snapshotUnused())
                .map(snapshot -> Step.of(new Reclaim(snapshot, false))));
    }

    /** Whether a person has reopened, merged or pushed to the pull request that a split closed. */
    public boolean supersededPullRevived() {
        return Cycle.in(Cycle.Status.SPLIT, view)
                .flatMap(Cycle::publication)
                .filter(over -> {
                    var pull = view.pull(over.publishedPrNumber());
                    return pull.state() != PullRequest.State.CLOSED
                            || !pull.head().equals(over.publishedSha());
                })
                .isPresent();
    }

    static boolean failed(Resource resource) {
        return resource.undeleted() && resource.state() == Resource.State.FAILED;
    }

    /** A deletion that was cut short after the ref went is finished, whoever has been reopened since. */
    boolean snapshotFree(Resource snapshot) {
        var ledger = SplitLedger.of(view);
        return (snapshotUnused() && (snapshot.state() != Resource.State.RETAINED || consumersWhole()))
                || (ledger.resources().contains(snapshot.in(Resource.State.RECLAIMING))
                        && !ledger.consumersDamaged()
                        && view.git().remoteRef(snapshot.target()).isEmpty());
    }

    private Step deleteThen(Function<View, Step> ending) {
        var ledger = SplitLedger.of(view);
        var left = ledger.resources().stream()
                .filter(Resource::undeleted)
                .sorted(Comparator.comparing(Resource::kind).reversed())
                .toList();
        if (!view.occasion().retryDue() && left.stream().anyMatch(Leftovers::failed)) {
            return waitFor("another try at deleting its branch or snapshot");
        }
        var free = left.stream()
                .filter(resource -> resource.kind() == Resource.Kind.BRANCH || snapshotFree(resource))
                .toList();
        if (!free.isEmpty()) {
            // The ending is decided on a new reading: people may act while the deletions take place.
            return Step.of(IntStream.range(0, free.size())
                            .mapToObj(index -> delete(free.get(index), index == free.size() - 1)))
                    .continueNow();
        }
        if (ledger.consumersDamaged()) {
            return waitFor(REPAIR);
        }
        return left.isEmpty() ? ending.apply(view) : waitFor("the issues that may reuse its saved work to close");
    }

    private Step delete(Resource resource, boolean last) {
        var begun = resource.kind() == Resource.Kind.SNAPSHOT_REF && !failed(resource)
                ? GateEvents.entering(view, resource.in(Resource.State.RECLAIMING))
                : Step.none();
        return begun.then(new Reclaim(resource, last));
    }

    /** Once the children are announced, the snapshot has taken the branch's place, however the split ended. */
    private Change supersededBranch() {
        var ledger = SplitLedger.of(view);
        boolean announced = Cycle.of(view)
                .filter(cycle -> ledger.announced()
                        || view.said(view.number(), cycle.splitReceipt()).isPresent())
                .isPresent();
        return SplitLedger.entered(new Resource(Resource.Kind.BRANCH, view.git().branch(), Resource.State.PENDING))
                .onlyIf(announced
                        && ledger.resources().stream().noneMatch(resource -> resource.kind() == Resource.Kind.BRANCH));
    }

    /** Whether every issue that may have been pointed at the snapshot is on the list. A cancellation seals it. */
    private boolean consumersWhole() {
        var gate = GateState.of(view);
        var ledger = SplitLedger.of(view);
        var family = Family.of(view);
        boolean sealed =
                ledger.sealed().isPresent() && ledger.sealed().equals(gate.id().map(CycleId::cycleId));
        return !gate.isDamaged(GateState.Part.PHASE)
                && ledger.consumers().containsAll(family.children())
                && (sealed || !family.shortOfChildren());
    }

    /** Labels don't count: only that every issue that was pointed at the snapshot is closed. */
    private boolean snapshotUnused() {
        var ledger = SplitLedger.of(view);
        return !ledger.consumersDamaged()
                && ledger.consumers().stream()
                        .noneMatch(consumer -> view.github()
                                .issue(consumer)
                                .filter(Issue::open)
                                .isPresent());
    }

    private Step waitFor(String what) {
        LOG.info("{}: its ending waits for {}", view, what);
        return Step.none().waitingFor(what).retryLater();
    }
}
