package orchestrator.sizegate;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import orchestrator.publish.WaitingPush;
import orchestrator.split.SplitLedger;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;

/**
 * The size gate's record of the present cycle. {@link Cycle} sums it up.
 *
 * @param candidate the commit of the cycle. It is known, with its ceiling, even while the base cannot be read
 * @param misses how often in a row the base could not be had
 * @param bookkeeping what the candidate's stage records once a commit that could not be counted is pushed
 * @param heldRebase an automatic rebase that is held
 * @param bypassed a head that the pull request got during a run, by no push of ours, and that no person has accepted yet
 * @param retired the number of the last cycle, while there is none
 * @param damaged the parts that are there and cannot be read
 */
public record GateState(
        Optional<CycleId> id,
        Optional<CyclePhase> phase,
        Optional<String> candidate,
        Optional<Integer> ceiling,
        Optional<Measurement> measurement,
        Optional<Publication> publication,
        Optional<HeldPull> heldPull,
        Optional<Baseline> baseline,
        Optional<Adjudicated> adjudicated,
        Optional<Ruling> ruling,
        int misses,
        Optional<CountFailure> countFailure,
        PinnedState.Patch bookkeeping,
        Optional<String> heldRebase,
        Optional<String> bypassed,
        Optional<Integer> retired,
        Set<Part> damaged) {
    private static final Key<CycleId> ID = Key.group("late_", CycleId.class);
    private static final Key<CyclePhase> PHASE =
            Key.of("late_phase", CyclePhase.class).removable();
    private static final Key<String> CANDIDATE =
            Key.commit("late_candidate_sha").removable();
    private static final Key<Integer> CEILING =
            Key.of("late_threshold", Integer.class).removable();
    private static final Key<Measurement> MEASUREMENT = Key.group("late_", Measurement.class);
    private static final Key<Publication> PUBLICATION = Key.group("late_", Publication.class);
    private static final Key<HeldPull> HELD_PULL = Key.group("late_plan_pr_", HeldPull.class);
    private static final Key<Baseline> BASELINE = Key.group("late_", Baseline.class);
    private static final Key<Adjudicated> ADJUDICATED = Key.group("late_", Adjudicated.class);
    private static final Key<Ruling> RULING = Key.group("late_result_", Ruling.class);
    private static final Key<Integer> MISSES =
            Key.of("late_measurement_miss_count", Integer.class).removable();
    private static final Key<CountFailure> COUNT_FAILURE =
            Key.of("late_measurement_failure", CountFailure.class).removable();
    private static final Key<List<JsonNode>> BOOKKEEPING =
            Key.list("late_spends", JsonNode.class).removable();
    private static final Key<String> HELD_REBASE =
            Key.commit("late_auto_rebase_replay_sha").removable();
    private static final Key<String> BYPASSED = Key.commit("late_bypassed_sha").removable();
    private static final Key<Integer> RETIRED =
            Key.of("late_retired_cycle_id", Integer.class).removable();

    /** The parts that nothing may be decided without. */
    public enum Part {
        ID,
        PHASE,
        MEASUREMENT,
        PUBLICATION,
        HELD_PULL
    }

    public static GateState of(HasState holder) {
        var state = holder.state();
        var damaged = Arrays.stream(Part.values())
                .filter(part -> state.damaged(
                        switch (part) {
                            case ID -> ID;
                            case PHASE -> PHASE;
                            case MEASUREMENT -> MEASUREMENT;
                            case PUBLICATION -> PUBLICATION;
                            case HELD_PULL -> HELD_PULL;
                        }))
                .collect(Collectors.toUnmodifiableSet());
        return new GateState(
                state.get(ID),
                state.get(PHASE),
                state.get(CANDIDATE),
                state.get(CEILING),
                state.get(MEASUREMENT),
                state.get(PUBLICATION),
                state.get(HELD_PULL),
                state.get(BASELINE),
                state.get(ADJUDICATED),
                state.get(RULING),
                state.count(MISSES),
                state.get(COUNT_FAILURE),
                PinnedState.Patch.ofPairs(state.list(BOOKKEEPING).stream()),
                state.get(HELD_REBASE),
                state.get(BYPASSED),
                state.get(RETIRED),
                damaged);
    }

    /** Whether there is a cycle, readable or not. */
    public boolean hasCycle() {
        return id.isPresent() || isDamaged(Part.ID);
    }

    /** Whether it has a commit, measured or not. */
    public boolean hasCommit() {
        return measurement.isPresent() || isDamaged(Part.MEASUREMENT);
    }

    public boolean isDamaged(Part... parts) {
        return Arrays.stream(parts).anyMatch(damaged::contains);
    }

    public boolean isAt(CyclePhase step) {
        return phase.equals(Optional.of(step));
    }

    public Optional<CycleId> idOf(int issue) {
        return id.filter(cycle -> cycle.currentIssue() == issue);
    }

    /** Whether the commit is the cycle's, and its work has not gone to children. */
    boolean isAbout(String commit) {
        return candidate.equals(Optional.of(commit)) && !isAt(CyclePhase.CLEANING_UP);
    }

    /** The key without which the cycle's commit cannot be counted again. */
    Optional<String> missingKey(int issue) {
        return ceiling.isEmpty()
                ? Optional.of(CEILING.toString())
                : Optional.of(ID.toString()).filter(key -> idOf(issue).isEmpty());
    }

    /** Ends the cycle. The ledger stays, and so does its number, so that the next is a new one. */
    public static Change cycleRetired() {
        return Change.all(
                Change.given(state ->
                        state.get(ID).map(id -> RETIRED.set(id.cycleId())).orElse(Change.NONE)),
                Change.clear(
                        ID,
                        MEASUREMENT,
                        PHASE,
                        PUBLICATION,
                        HELD_PULL,
                        BASELINE,
                        ADJUDICATED,
                        RULING,
                        MISSES,
                        COUNT_FAILURE,
                        BOOKKEEPING,
                        HELD_REBASE),
                SplitLedger.cycleOver(),
                WaitingPush.none());
    }

    public static Change inCycle(CycleId id) {
        return ID.set(id).and(RETIRED.clear());
    }

    public static Change at(CyclePhase phase) {
        return PHASE.set(phase);
    }

    public static Change measured(Measurement measurement) {
        return MEASUREMENT.set(measurement);
    }

    public static Change over(Publication publication) {
        return PUBLICATION.set(publication);
    }

    public static Change holding(Optional<HeldPull> pull) {
        return HELD_PULL.put(pull);
    }

    public static Change withBaseline(Optional<Baseline> baseline) {
        return BASELINE.put(baseline);
    }

    public static Change shownTo(Adjudicated adjudicator) {
        return at(CyclePhase.ADJUDICATING).and(ADJUDICATED.set(adjudicator));
    }

    public static Change ruled(Optional<Ruling> ruling) {
        return RULING.put(ruling);
    }

    /** Whatever was decided was about something else. */
    public static Change undecided() {
        return RULING.clear().and(ExemptionState.unauthorized());
    }

    public static Change bypassedBy(Optional<String> head) {
        return BYPASSED.put(head);
    }

    /** Keeps what a stage is to record for its push, for as long as the commit waits. */
    public static Change keeping(Change bookkeeping) {
        return Change.given(state ->
                BOOKKEEPING.put(Optional.of(state.patchFor(bookkeeping).pairs()).filter(pairs -> !pairs.isEmpty())));
    }

    /** Makes the commit the candidate of a cycle, in place of any other. */
    static Change begun(CycleId id, String commit, int ceiling, Optional<Publication> publication) {
        return Change.all(
                cycleRetired(),
                inCycle(id),
                CANDIDATE.set(commit),
                CEILING.set(ceiling),
                at(CyclePhase.MEASURING),
                PUBLICATION.put(publication));
    }

    static Change passed(CycleId id) {
        return cycleRetired().and(RETIRED.set(id.cycleId()));
    }

    static Change holdingRebase(String commit) {
        return HELD_REBASE.set(commit);
    }

    static Change missed(boolean again) {
        return again ? Change.increment(MISSES) : MISSES.clear();
    }

    static Change failedAt(CountFailure step) {
        return COUNT_FAILURE.set(step);
    }
}
