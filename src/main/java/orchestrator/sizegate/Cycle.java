package orchestrator.sizegate;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import orchestrator.github.PullRequest;
import orchestrator.state.HasState;
import orchestrator.state.Markers;

/** One trip through the size gate, as the pinned state has it. */
public record Cycle(
        Status status,
        CycleId identity,
        Optional<Measurement> measurement,
        Optional<Publication> publication,
        Optional<HeldPull> hold) {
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

    public static Optional<Cycle> of(HasState holder) {
        var gate = GateState.of(holder);
        Status status;
        if (CancelState.of(holder).cancelled()) {
            status = Status.CANCELLED;
        } else if (gate.isAt(CyclePhase.CLEANING_UP)) {
            status = Status.SPLIT;
        } else {
            status = gate.measurement().filter(Measurement::oversized).isPresent() ? Status.HELD : Status.IDLE;
        }
        return gate.id().map(id -> new Cycle(status, id, gate.measurement(), gate.publication(), gate.heldPull()));
    }

    public static Optional<Cycle> in(Status status, HasState holder) {
        return of(holder).filter(cycle -> cycle.status == status);
    }

    /** The pull request that the candidate was measured against, else the plan's that the cycle holds. */
    public Optional<Integer> pullNumber() {
        return publication.map(Publication::publishedPrNumber).or(() -> hold.map(HeldPull::number));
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

    public Measurement measured() {
        return measurement.orElseThrow();
    }

    public String candidate() {
        return measured().candidateSha();
    }

    public Adjudicated asAdjudicated() {
        return new Adjudicated("decomposer", identity.cycleId(), identity.generation(), candidate());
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
        var oldest = measurement.map(measured ->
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
