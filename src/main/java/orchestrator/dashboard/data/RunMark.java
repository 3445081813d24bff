package orchestrator.dashboard.data;

/**
 * What finds one of an issue's runs in another file, since records have no id.
 *
 * @param endedAt in seconds since the epoch
 * @param seconds how long it took, which tells apart two that ended close together; 0 when unknown
 */
public record RunMark(String role, long endedAt, float seconds) {
    /** The original writes a run's trajectory a moment after its exit. */
    private static final int SAME_RUN_SECONDS = 30;

    public static RunMark of(Fact run) {
        return new RunMark(run.traits().role(), run.at(), run.spend().seconds());
    }

    boolean fits(Fact run) {
        float took = run.spend().seconds();
        return run.traits().role().equals(role)
                && distance(run) <= SAME_RUN_SECONDS
                && (took == 0 || seconds == 0 || took == seconds);
    }

    long distance(Fact run) {
        return Math.abs(run.at() - endedAt);
    }
}
