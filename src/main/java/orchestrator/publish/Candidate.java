package orchestrator.publish;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import orchestrator.engine.Effect;
import orchestrator.state.Change;
import orchestrator.state.Park;

/**
 * A commit to publish.
 *
 * @param checkout where the checkout must stand: on the commit, or on the head that the commit rewrites
 * @param builtOn the remote head that it may replace; empty when it must only add to the remote
 * @param condition wraps the push in whatever must still hold at that moment
 * @param bookkeeping what its stage records once the commit is pushed, or held by the size gate
 */
public record Candidate(
        Kind kind,
        String commit,
        String checkout,
        String builtOn,
        UnaryOperator<Effect> condition,
        Change bookkeeping) {
    /** What a push is for. */
    public enum Kind {
        /** The work that the pull request is to be opened for. */
        FIRST(Park.FIRST_PUSH_FAILED),
        /** More work on an open pull request. */
        WORK(Park.PUSH_FAILED),
        SQUASH(Park.SQUASH_FAILED),
        /** A rebase that no agent has looked at. */
        REBASE(Park.AUTO_BASE_REBASE_PUSH_FAILED),
        PLAN(Park.DISCUSSION_PUSH_FAILED),
        /** An oversized commit that an operator has let through. */
        AUTHORIZED(Park.LATE_PR_UNRECONCILED);

        private final Park refusal;

        Kind(Park refusal) {
            this.refusal = refusal;
        }

        /** How the issue parks when the push is refused. The outbox stores a kind under that name. */
        @JsonValue
        public Park refusal() {
            return refusal;
        }

        @JsonCreator
        static Kind refusedAs(Park park) {
            return Arrays.stream(values())
                    .filter(kind -> kind.refusal == park)
                    .findFirst()
                    .orElseThrow(IllegalArgumentException::new);
        }
    }

    public static Candidate of(Kind kind, String commit, String builtOn) {
        return new Candidate(kind, commit, commit, builtOn, push -> push, Change.NONE);
    }

    /** A squash, amend or rebase of the checkout's head. */
    public Candidate rewriting(String head) {
        return new Candidate(kind, commit, head, builtOn, condition, bookkeeping);
    }

    public Candidate recording(Change... changes) {
        return new Candidate(kind, commit, checkout, builtOn, condition, bookkeeping.and(Change.all(changes)));
    }

    public Candidate provided(UnaryOperator<Effect> stillHolds) {
        return new Candidate(kind, commit, checkout, builtOn, stillHolds, bookkeeping);
    }
}
