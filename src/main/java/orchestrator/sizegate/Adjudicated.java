package orchestrator.sizegate;

import static java.util.Objects.requireNonNullElse;

/** Which candidate the adjudicator was last shown. Its ruling and its session count only for that one. */
public record Adjudicated(String agentRole, int runCycleId, Integer runGeneration, String sourceSha) {
    public Adjudicated {
        runGeneration = requireNonNullElse(runGeneration, 0);
    }
}
