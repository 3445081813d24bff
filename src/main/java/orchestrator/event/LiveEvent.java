package orchestrator.event;

/** What only live views are told. None of it goes to the event files. */
public interface LiveEvent extends Event {
    /**
     * A repository was asked what is new, or is about to be for the first time.
     *
     * @param trouble why it cannot be served; empty when it can
     * @param again whether the daemon will go on asking
     */
    record Polled(String trouble, boolean again) implements LiveEvent {}

    /** A pass has ended, either to wait for a slot or with no need of one. */
    record Queued(boolean waiting) implements LiveEvent {}

    /** A pass failed, and will be tried again. */
    record PassFailed(String cause) implements LiveEvent {}

    /** The issue was deleted or transferred, or another host has it. */
    record Gone() implements LiveEvent {}

    /** A running agent took a step. It is redacted and cut to size. */
    record AgentStep(Transcript.Move move) implements LiveEvent {}

    /** A running agent is still printing, if only its thoughts. */
    record AgentHeard() implements LiveEvent {}
}
