package orchestrator.state.late;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Markers;
import orchestrator.state.PinnedState;

/** One trip through the size gate, as the pinned state has it. */
public record LateCycle(
        Status status,
        Late.Identity identity,
        Optional<Late.Frozen> frozen,
        Optional<Late.Publication> publication,
        Optional<Late.Hold> hold) {
    private static final String HOLD_OPENING = Markers.RESERVED + "late-hold";

    public enum Status {
        /** Nothing oversized is frozen: the cycle was restarted, or its candidate turned out small. */
        IDLE,
        /** An oversized candidate waits for a ruling, or for that ruling to be carried out. */
        HELD,
        /** The work has gone to children. What is left is to reclaim the branch and the snapshot. */
        SPLIT,
        /** The issue was closed. That is for good: only a restart begins another cycle. */
        CANCELLED
    }

    public static Optional<LateCycle> of(PinnedState state) {
        var frozen = state.get(Late.FROZEN);
        Status status;
        if (state.is(Late.CANCELLED)) {
            status = Status.CANCELLED;
        } else if (state.holds(Late.PHASE, Late.Phase.CLEANING_UP)) {
            status = Status.SPLIT;
        } else {
            status = frozen.filter(Late.Frozen::oversized).isPresent() ? Status.HELD : Status.IDLE;
        }
        return state.get(Late.IDENTITY)
                .map(identity ->
                        new LateCycle(status, identity, frozen, state.get(Late.PUBLICATION), state.get(Late.HOLD)));
    }

    public static Optional<LateCycle> in(Status status, PinnedState state) {
        return of(state).filter(cycle -> cycle.status == status);
    }

    /** Ends the cycle. Its ledgers stay, and so does its number, so that the next is a new one. */
    public static void retire(PinnedState state) {
        state.get(Late.IDENTITY).ifPresent(identity -> state.set(Late.RETIRED, identity.cycleId()));
        state.clear(
                Late.IDENTITY,
                Late.FROZEN,
                Late.PHASE,
                Late.PUBLICATION,
                Late.HOLD,
                Late.BASELINE,
                Late.ADJUDICATED,
                Late.RULING,
                Late.SPLIT_CHILDREN,
                Late.ANNOUNCED,
                Late.MISSES,
                Late.STUMBLE,
                Late.SPENDS,
                Late.OWED_PUSH,
                Late.OWED_PUSH_LEASE,
                Late.OWED_PUSH_BASIS);
        // Only the original daemon writes these.
        Stream.of("scope", "owed_replies", "owner_check_pending", "auto_rebase_replay_sha")
                .forEach(name ->
                        state.clear(Key.of("late_" + name, JsonNode.class).removable()));
    }

    /** The pull request that the candidate was measured against, else the plan's that the cycle holds. */
    public Optional<Integer> pullNumber() {
        return publication.map(Late.Publication::publishedPrNumber).or(() -> hold.map(Late.Hold::number));
    }

    /** How the markers of this generation's split name it. */
    public String scope() {
        return "cycle=%d:generation=%d".formatted(identity.cycleId(), identity.generation());
    }

    public String splitReceipt() {
        return Markers.of("late-split:" + scope());
    }

    public String closeReceipt() {
        return marker("late-close-observed");
    }

    /** Whether its pull request ended before anything was held. The issue then ends as that pull request did. */
    public boolean overtaken(IntFunction<PullRequest> pulls) {
        return status == Status.IDLE
                && publication
                        .filter(over -> !pulls.apply(over.publishedPrNumber()).open())
                        .isPresent();
    }

    public Late.Frozen measured() {
        return frozen.orElseThrow();
    }

    public String candidate() {
        return measured().candidateSha();
    }

    public Late.Adjudicated asAdjudicated() {
        return new Late.Adjudicated("decomposer", identity.cycleId(), identity.generation(), candidate());
    }

    /** A marker of this cycle, such as late-restart:issue=7:cycle=2. */
    public String marker(String name) {
        return Markers.of("%s:issue=%d:cycle=%d".formatted(name, identity.currentIssue(), identity.cycleId()));
    }

    /** The description of a held pull request. It is recognised by equality, so its wording is a format. */
    public String holdNotice() {
        return holdNotice(
                identity.currentIssue(),
                ":cycle=" + identity.cycleId(),
                publication.isPresent() ? OVER_A_PULL_REQUEST : BEFORE_PUBLICATION);
    }

    /** Every wording that the notice has had. */
    public List<String> holdNotices() {
        var cycle = ":cycle=" + identity.cycleId();
        var oldest = frozen.map(measured ->
                "measures %s added lines against a ceiling of %s, so it is being adjudicated before anything is published."
                        .formatted(measured.additions(), measured.threshold()));
        return List.of(
                holdNotice(identity.currentIssue(), cycle, BEFORE_PUBLICATION),
                holdNotice(identity.currentIssue(), cycle, OVER_A_PULL_REQUEST),
                holdNotice(identity.currentIssue(), cycle + ":generation=" + identity.generation(), oldest.orElse("")));
    }

    public static boolean looksHeld(String description) {
        return description.contains(HOLD_OPENING);
    }

    private static final String BEFORE_PUBLICATION =
            "measured past the size ceiling, so it is being adjudicated before anything is published.";
    private static final String OVER_A_PULL_REQUEST =
            "takes this pull request past the size ceiling, so it is being adjudicated before that commit is pushed onto it.";

    private static String holdNotice(int issue, String scope, String middle) {
        return """
                %s%s-->
                :hourglass: **Held by the orchestrator.** The committed implementation for issue #%d %s Do not merge this pull request while the hold stands.

                This description is temporary. The original is preserved in the issue's pinned orchestrator state and is restored when adjudication finishes.\
                """.formatted(HOLD_OPENING, scope, issue, middle);
    }
}
