package orchestrator.workflow;

import java.util.function.Consumer;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;

/**
 * A commit to publish.
 *
 * @param checkout where the checkout must stand: on the commit, or on the head that the commit rewrites
 * @param builtOn the remote head that it may replace; empty when it must only add to the remote
 * @param refusal how the issue parks when the push is refused
 * @param onApproval whether it may go out only while the approval stands
 * @param bookkeeping what the stage owes the state once the commit is pushed, or held by the size gate
 */
public record Candidate(
        String commit,
        String checkout,
        String builtOn,
        Park refusal,
        boolean onApproval,
        Consumer<PinnedState> bookkeeping) {
    public static Candidate of(String commit, String builtOn) {
        return new Candidate(commit, commit, builtOn, Park.PUSH_FAILED, false, state -> {});
    }

    /** A squash, amend or rebase of the checkout's head. */
    public Candidate rewriting(String head) {
        return new Candidate(commit, head, builtOn, refusal, onApproval, bookkeeping);
    }

    public Candidate refusedAs(Park park) {
        return new Candidate(commit, checkout, builtOn, park, onApproval, bookkeeping);
    }

    public Candidate owing(Consumer<PinnedState> owed) {
        return new Candidate(commit, checkout, builtOn, refusal, onApproval, owed);
    }

    public Candidate approved() {
        return new Candidate(commit, checkout, builtOn, refusal, true, bookkeeping);
    }
}
