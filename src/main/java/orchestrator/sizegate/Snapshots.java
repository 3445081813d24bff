package orchestrator.sizegate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Optional;
import orchestrator.engine.View;
import orchestrator.git.Names;
import orchestrator.run.Prompts;
import orchestrator.split.Ancestry;
import orchestrator.split.Children;
import orchestrator.split.Descent;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.state.Markers;

/** What the children of an issue are told of the oversized work above them, and of the snapshot that keeps it. */
public record Snapshots(View view) {
    /** The ancestry of a child of this issue, with the snapshot if the issue still holds one; empty if the gate split nothing. */
    public Optional<Ancestry> ancestryOfChildren() {
        return promised()
                .map(ancestry ->
                        SplitLedger.of(view).statesOf(ancestry.snapshotRef()).contains(Resource.State.RECONCILED)
                                ? ancestry.withoutSnapshot()
                                : ancestry)
                .or(() -> Descent.of(view)
                        .ancestry()
                        .map(above -> new Ancestry(
                                above.rootIssue(),
                                above.depth() + 1,
                                view.number(),
                                above.cycleId(),
                                above.generation(),
                                null,
                                null,
                                null,
                                view.target().baseBranch())));
    }

    /** The ancestry, snapshot included, that the issue's cycle gives the children of its split. */
    public Optional<Ancestry> promised() {
        var gate = GateState.of(view);
        return gate.id()
                .flatMap(id -> gate.measurement()
                        .map(measured -> new Ancestry(
                                id.rootIssue(),
                                requireNonNullElse(id.lineageDepth(), Ancestry.MAX_DEPTH) + 1,
                                view.number(),
                                id.cycleId(),
                                id.generation(),
                                Names.snapshot(view.number(), id.cycleId(), id.generation()),
                                measured.candidateSha(),
                                true,
                                view.target().baseBranch())));
    }

    public Children children(Optional<Ancestry> ancestry) {
        return new Children(
                view,
                ancestry,
                ancestry.filter(given -> given.snapshotRef() != null)
                        .map(this::reuseInstructions)
                        .orElse(""));
    }

    /** The snapshot's ref in this host's clone. */
    public String mirror(Ancestry ancestry) {
        return view.git().names().snapshotMirror(ancestry.parent(), ancestry.cycleId(), ancestry.generation());
    }

    public static String releaseReceipt(int owner, int cycle, int generation) {
        return Markers.of("late-release owner=%d cycle=%d generation=%d".formatted(owner, cycle, generation));
    }

    private String reuseInstructions(Ancestry ancestry) {
        return new Prompts(view)
                .render(
                        "snapshot",
                        Map.of(
                                "ref",
                                requireNonNull(ancestry.snapshotRef()),
                                "mirror",
                                mirror(ancestry),
                                "commit",
                                requireNonNull(ancestry.snapshotSha()),
                                "base_commit",
                                GateState.of(view).measurement().orElseThrow().baseSha(),
                                "remote",
                                view.target().remote(),
                                "lineage",
                                "root #%d, parent #%d, depth %d of %d, cycle %d, generation %d"
                                        .formatted(
                                                ancestry.rootIssue(),
                                                ancestry.parent(),
                                                ancestry.depth(),
                                                Ancestry.MAX_DEPTH,
                                                ancestry.cycleId(),
                                                ancestry.generation())));
    }
}
