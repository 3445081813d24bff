package orchestrator.sizegate;

/** How far a cycle has got. */
public enum CyclePhase {
    MEASURING,
    HOLDING_PLAN_PR,
    ADJUDICATING,
    OWNER_CHECK,
    SNAPSHOTTING,
    SPLITTING,
    SUPERSEDING,
    CLEANING_UP,
    CANCELLING,
    RESTARTING
}
