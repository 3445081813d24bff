package orchestrator.event;

/**
 * Why a run failed, redacted. It comes just before the run's exit.
 *
 * @param cause in our words
 * @param message in the CLI's words
 * @param stderr the end of its standard error
 */
public record RunFailure(String cause, String message, String stderr) implements Event {}
