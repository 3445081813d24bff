package orchestrator.demo.bench;

import java.time.Duration;

/**
 * How large a benchmark's world is.
 *
 * @param issues in all, spread over the repositories
 * @param strangers further open issues, by people who are not on the allowlist
 * @param comments on the first waiting issue
 * @param latency added to each answer of GitHub's
 * @param measured how long an idle daemon is watched
 * @param seed of the soak's faults
 */
public record Sizes(
        int repositories, int issues, int strangers, int comments, Duration latency, Duration measured, long seed) {}
