package orchestrator.sizegate;

import orchestrator.state.Shapes;
import org.jspecify.annotations.Nullable;

/** The measurement that a cycle is about. Its ceiling and count are dropped once the work has been split. */
public record Measurement(
        String candidateSha,
        String baseSha,
        @Nullable Integer threshold,
        @Nullable Integer additions) {
    public Measurement {
        Shapes.commits(candidateSha, baseSha);
    }

    public boolean oversized() {
        return additions != null && threshold != null && additions > threshold;
    }
}
