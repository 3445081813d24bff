package orchestrator.reply;

/** What a reviewer can decide. */
public enum VerdictKind {
    APPROVED,
    CHANGES_REQUESTED
}
