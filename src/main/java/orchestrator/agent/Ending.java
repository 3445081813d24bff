package orchestrator.agent;

/** How a run ended. */
public enum Ending {
    /** The CLI gave its reply, which may be empty. */
    FINISHED,
    TIMED_OUT,
    /** The account's usage limit is reached until some later time. */
    OUT_OF_QUOTA,
    /** The model's provider is overloaded, down or throttling. */
    PROVIDER_FAILED,
    SIGNED_OUT,
    /** The session is unknown to the CLI, or has outgrown the model's context. */
    SESSION_LOST,
    /** The CLI stopped while a tool was still running. */
    UNFINISHED_STEPS,
    /** The CLI failed in some other way. */
    FAILED,
    /** It was killed from outside, or by our shutdown. */
    INTERRUPTED
}
