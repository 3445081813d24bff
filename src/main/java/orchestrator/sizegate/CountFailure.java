package orchestrator.sizegate;

/** Where a measurement stopped. */
public enum CountFailure {
    BASE_UNREADABLE,
    BASE_ABSENT,
    CANDIDATE_UNREADABLE,
    CANDIDATE_ABSENT,
    DIFF_UNPINNABLE,
    DIFF_FAILED,
    DIFF_UNREADABLE
}
