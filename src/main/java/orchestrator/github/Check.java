package orchestrator.github;

/**
 * The latest result of one check run or commit status.
 *
 * @param runId the check run's id; 0 for a commit status
 * @param hasLog whether it is an Actions job, whose log can be asked for
 */
public record Check(String name, State state, String summary, long runId, int annotations, boolean hasLog) {
    public enum State {
        RUNNING,
        PASSED,
        FAILED
    }
}
