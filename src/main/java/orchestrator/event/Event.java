package orchestrator.event;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something that happened to an issue. A record's members are the event's fields; nothing reads them to decide. */
public interface Event {
    /** The issue took the label that the event's origin names. */
    record StageEnter() implements Event {}

    record StageEvaluation(double durationS, String result) implements Event {}

    /** Which agent a run is, and where the issue stood when it began. */
    record AgentRun(
            Role role,
            String backend,
            String spec,
            @Nullable String resumeSessionId,
            int reviewRound,
            int retryCount) {}

    record AgentSpawn(AgentRun run) implements Event {}

    record AgentExit(
            AgentRun run,
            @Nullable String sessionId,
            double durationS,
            int exitCode,
            boolean timedOut,
            Usage usage,
            Cost cost)
            implements Event {}

    record ReviewVerdict(
            String verdict,
            int reviewRound,
            int prNumber,
            @Nullable String sessionId) implements Event {}

    record ParkAwaitingHuman(
            String reason,
            @Nullable String route,
            @Nullable Role agentRole,
            @Nullable String backend,
            @Nullable String sessionId,
            @Nullable Integer exitCode,
            @Nullable Boolean timedOut,
            @Nullable Integer prNumber,
            @Nullable Integer reviewRound,
            @Nullable Integer retryCount,
            @Nullable String agentSpec,
            @Nullable String resumeSessionId,
            @Nullable Integer conflictRound,
            @Nullable Integer dirtyFiles,
            @Nullable String sha,
            @Nullable String reservationId)
            implements Event {}

    /** Where a budget's park is in its life. */
    enum Phase {
        DELIVERED,
        RECONCILED,
        STANDING,
        CONTINUED,
        GRANTED,
        REFUSED,
        RESERVED,
        STARTED,
        EXHAUSTED,
        EXTENDED
    }

    record RetryCap(Phase phase) implements Event {}

    record AgentRunLimit(Phase phase) implements Event {}

    /** An allowance of 0 means no limit. */
    record AgentRunBudget(
            Phase phase,
            int configured,
            int allowance,
            int used,
            @Nullable Role agentRole,
            @Nullable String reservationId)
            implements Event {}

    record PrOpened(int prNumber, String branch, String sha, int retryCount) implements Event {}

    /** A pull request's head, with the rounds that its issue has spent. */
    record PullFacts(int prNumber, String sha, int reviewRound, int retryCount, int conflictRound) {}

    record PrMerged(@JsonUnwrapped PullFacts pull, String mergeMethod) implements Event {}

    record PrClosedWithoutMerge(@JsonUnwrapped PullFacts pull) implements Event {}

    record MergeAttempt(@JsonUnwrapped PullFacts pull, String method, String result) implements Event {}

    record ConflictRound(
            @JsonUnwrapped PullFacts pull,
            String action,
            @Nullable String outcome) implements Event {}

    record BaseRebased(@JsonUnwrapped PullFacts pull, String method) implements Event {}

    /** A repository had its tick. */
    record Ticked() implements Event {}

    /** A running agent printed something. For live views only. */
    record AgentActivity(String summary) implements Event {}

    /**
     * Where an issue stands after a step. For live views only.
     *
     * @param stage its label without the prefix; empty when it has none
     * @param offers the commands that would do something now
     * @param live false once the issue has ended or is none of ours
     * @param costUsd null when a run's cost is unknown
     */
    record Standing(
            String title,
            String stage,
            boolean live,
            Wait waiting,
            List<Offer> offers,
            @Nullable Integer prNumber,
            int runs,
            @Nullable Double costUsd,
            Instant touchedAt)
            implements Event {
        public Standing { // A board that an older daemon keeps has none.
            Objects.requireNonNull(waiting);
        }

        public boolean needsPerson() {
            return waiting.needsPerson();
        }

        public String waitsFor() {
            return waiting.what();
        }

        /** The number of the issue or pull request where a person acts. */
        public int actOn(int issue) {
            return waiting.onPull() && prNumber != null ? prNumber : issue;
        }
    }

    /** A command as it is typed, and what it does. */
    record Offer(String command, String effect) {}

    /**
     * One of the operator's commands has begun. For live views only.
     *
     * @param kind "setup" or "verify"
     */
    record CommandStarted(String kind, String command) implements Event {}

    record CommandEnded() implements Event {}

    /** What is left of a repository's token's hourly quota. For live views only. */
    record Quota(long limit, long remaining, Instant reset) implements Event {}
}
