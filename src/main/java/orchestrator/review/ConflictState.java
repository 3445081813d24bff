package orchestrator.review;

import java.time.Instant;
import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The rounds in which a conflict with the base is resolved.
 *
 * @param round how many have ended; empty until the first begins
 * @param replacing the pull request's head that the work in the checkout began from, and so may replace
 * @param reported the commit that this round's report is about
 * @param pushed what this round has pushed, or the size gate holds, and that has not been counted yet
 */
public record ConflictState(
        Optional<Integer> round, Optional<String> replacing, Optional<String> reported, Pushed pushed) {
    private static final Key<Integer> ROUND = Key.of("conflict_round", Integer.class);
    private static final Key<Instant> RESOLVED_AT = Key.time("last_conflict_resolved_at");
    private static final Key<String> REPLACING = Key.commit("conflict_replay_from_sha");
    private static final Key<String> RESUMED_FROM = Key.commit("conflict_resume_from_sha");
    private static final Key<String> REPORTED = Key.commit("conflict_resume_to_sha");
    private static final Key<String> RESULT = Key.commit("conflict_settled_sha");
    private static final Key<Ending> ENDING = Key.of("conflict_settled_outcome", Ending.class);
    private static final Key<String> LEFTOVERS = Key.commit("conflict_preamble_sha");

    /** How a round ended. */
    public enum Ending {
        BASE_UP_TO_DATE,
        BASE_REBASED_CLEAN,
        AGENT_RESOLVED,
        RECOVERED_PUSH,
        DRIFT_RESOLVED
    }

    /** A push of the conflict stage. */
    public sealed interface Pushed {
        record Nothing() implements Pushed {}

        /** Commits of an earlier run that are still behind the base, so the round's own rebase is yet to come. */
        record Leftovers(String commit) implements Pushed {}

        record Result(String commit, Ending ending) implements Pushed {}
    }

    public static ConflictState of(HasState holder) {
        var state = holder.state();
        var pushed = state.get(RESULT)
                .<Pushed>map(
                        commit -> new Pushed.Result(commit, state.get(ENDING).orElse(Ending.RECOVERED_PUSH)))
                .or(() -> state.get(LEFTOVERS).map(Pushed.Leftovers::new))
                .orElse(new Pushed.Nothing());
        return new ConflictState(
                state.get(ROUND), state.get(REPLACING).or(() -> state.get(RESUMED_FROM)), state.get(REPORTED), pushed);
    }

    public boolean mayReplace(String head) {
        return replacing.equals(Optional.of(head));
    }

    public static Change entered() {
        return Change.given(state -> ROUND.set(state.count(ROUND)));
    }

    public static Change begunOn(String head) {
        return REPLACING.set(head);
    }

    public static Change reportedAs(String commit) {
        return REPORTED.set(commit);
    }

    public static Change sent(Pushed push) {
        return Change.all(
                Change.clear(REPLACING, RESUMED_FROM, REPORTED),
                forgetPush(),
                push instanceof Pushed.Result result
                        ? RESULT.set(result.commit).and(ENDING.set(result.ending))
                        : Change.NONE,
                push instanceof Pushed.Leftovers leftovers ? LEFTOVERS.set(leftovers.commit) : Change.NONE);
    }

    public static Change forgetPush() {
        return Change.clear(RESULT, ENDING, LEFTOVERS);
    }

    public static Change roundEnded(Instant now) {
        return Change.all(Change.increment(ROUND), RESOLVED_AT.set(now), sent(new Pushed.Nothing()));
    }
}
