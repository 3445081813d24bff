package orchestrator.agent;

import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.event.RunFailure;

/** Says why a run failed, for the pages that show it. */
public final class Causes {
    private Causes() {}

    public static Optional<RunFailure> of(Outcome outcome, AgentSpec spec) {
        return outcome.completed()
                ? Optional.empty()
                : Optional.of(new RunFailure(cause(outcome, spec), outcome.failure(), outcome.errors()));
    }

    private static String cause(Outcome outcome, AgentSpec spec) {
        return switch (outcome.ending()) {
            case FINISHED -> "It answered, and then ended with an error";
            case TIMED_OUT -> "It ran out of time, or was silent for too long";
            case OUT_OF_QUOTA -> "Its account's usage limit was reached";
            case PROVIDER_FAILED -> "The model's provider was overloaded or failing";
            case SIGNED_OUT -> "It is not signed in: " + Descriptor.of(spec).signIn();
            case SESSION_LOST -> "Its session was unknown, or too long for the model";
            case UNFINISHED_STEPS -> "It ended while one of its commands was still running";
            case FAILED -> outcome.signal() == null ? "The CLI ended with an error" : "It died of " + outcome.signal();
            case INTERRUPTED ->
                outcome.shutdown()
                        ? "The daemon was stopped"
                        : "It was killed from outside" + (outcome.signal() == null ? "" : " by " + outcome.signal());
        };
    }
}
