package orchestrator.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * What a cleanup decided about one issue's checkouts and branches.
 *
 * @param branch only where the reason concerns one
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TerminalArtifactCleanup(
        Outcome outcome,
        Reason reason,
        Layout layout,
        @Nullable String branch) implements Event {
    public enum Outcome {
        CLEANED,
        RETAINED,
        FAILED
    }

    public enum Reason {
        RECLAIMED,
        UNPROVEN,
        RECENT_ACTIVITY,
        ACTIVITY_UNREADABLE,
        ACTIVE_CLAIM,
        CLAIM_UNREADABLE,
        TIP_MOVED,
        TIP_UNREADABLE,
        BRANCH_CHECKED_OUT,
        WORKTREE_REMOVAL_FAILED,
        REMOTE_DELETE_FAILED,
        LOCAL_DELETE_FAILED;

        public Outcome outcome() {
            return switch (this) {
                case RECLAIMED -> Outcome.CLEANED;
                case WORKTREE_REMOVAL_FAILED, REMOTE_DELETE_FAILED, LOCAL_DELETE_FAILED -> Outcome.FAILED;
                default -> Outcome.RETAINED;
            };
        }
    }

    /** Which of the two naming schemes the artifacts follow, or that none of them is on this host. */
    public enum Layout {
        CURRENT,
        LEGACY,
        MIXED,
        REMOTE_ONLY
    }
}
