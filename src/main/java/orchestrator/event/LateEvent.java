package orchestrator.event;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;

/** What happens at the size gate. */
public interface LateEvent extends Event {
    /** Which cycle an event is of, and what is known of its candidate. */
    record Of(
            int cycleId,
            int generation,
            int rootIssue,
            String publication,
            @Nullable String sourceStage,
            @Nullable Integer publishedPrNumber,
            @Nullable String publishedSha,
            @Nullable Integer lineageDepth,
            @Nullable String phase,
            @Nullable String sourceSha,
            @Nullable String baseSha,
            @Nullable Integer threshold,
            @Nullable Integer additions) {}

    record LateMeasurement(@JsonUnwrapped Of cycle) implements LateEvent {}

    record LateCancellation(@JsonUnwrapped Of cycle) implements LateEvent {}

    record LateVerdict(
            @JsonUnwrapped Of cycle,
            String verdict,
            @Nullable Integer childCount,
            @Nullable String category) implements LateEvent {}

    record LateFailure(
            @JsonUnwrapped Of cycle,
            String failure,
            @Nullable String measurementFailure,
            @Nullable String detail) implements LateEvent {}

    record LateSnapshot(@JsonUnwrapped Of cycle, String resource, String outcome, String resourceId)
            implements LateEvent {}

    record LateCleanup(@JsonUnwrapped Of cycle, String resource, String outcome, String resourceId)
            implements LateEvent {}

    record LateRestart(
            @JsonUnwrapped Of cycle,
            String restartStep,
            int predecessorCycleId,
            @Nullable String restartTarget) implements LateEvent {}

    record LateTransfer(
            @JsonUnwrapped Of cycle,
            String rewriteKind,
            String transferProof,
            String transferredFromSha,
            String transferredFromBaseSha)
            implements LateEvent {}
}
