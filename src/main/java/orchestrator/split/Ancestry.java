package orchestrator.split;

import static java.util.Objects.requireNonNullElse;

import orchestrator.state.Shapes;
import org.jspecify.annotations.Nullable;

/** Where a child stands below the issue that was first too large, and the snapshot that it may reuse. */
public record Ancestry(
        int rootIssue,
        int depth,
        int parent,
        int cycleId,
        Integer generation,
        @Nullable String snapshotRef,
        @Nullable String snapshotSha,
        @Nullable Boolean mirrorFirst,
        @Nullable String baseBranch) {
    /** An issue this many splits below its root may not be split again. */
    public static final int MAX_DEPTH = 3;

    public Ancestry {
        generation = requireNonNullElse(generation, 0);
        Shapes.require((snapshotRef == null) == (snapshotSha == null));
    }

    /** As a child's receipt spells it. */
    public String lineage() {
        return rootIssue + "-" + depth + "-" + cycleId + "-" + generation;
    }

    public Ancestry withoutSnapshot() {
        return new Ancestry(rootIssue, depth, parent, cycleId, generation, null, null, null, baseBranch);
    }
}
