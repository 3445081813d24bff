package orchestrator.sizegate;

import static java.util.Objects.requireNonNullElse;

import orchestrator.split.Ancestry;
import org.jspecify.annotations.Nullable;

/**
 * A cycle is one trip through the gate, and a generation one candidate in it.
 *
 * @param lineageDepth null when unknown, and then the issue may not split
 */
public record CycleId(
        int cycleId,
        Integer generation,
        int rootIssue,
        int currentIssue,
        @Nullable Integer lineageDepth) {
    public CycleId {
        generation = requireNonNullElse(generation, 0);
    }

    public CycleId nextGeneration() {
        return new CycleId(cycleId, generation + 1, rootIssue, currentIssue, lineageDepth);
    }

    public boolean maySplit() {
        return lineageDepth != null && lineageDepth < Ancestry.MAX_DEPTH;
    }
}
