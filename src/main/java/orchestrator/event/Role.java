package orchestrator.event;

/** The part that an agent plays. */
public enum Role {
    DEVELOPER,
    REVIEWER,
    DECOMPOSER,
    QUESTION
}
