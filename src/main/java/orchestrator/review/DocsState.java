package orchestrator.review;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The docs pass of an approved change.
 *
 * @param head the one that the last pass began on or, once it has a verdict, ended on
 * @param pushed a docs commit that is pushed, or held by the size gate, and not yet announced
 * @param abandoned an edit has stopped the pass, and what it left in the checkout has yet to go
 */
public record DocsState(Optional<String> head, Optional<Result> result, Optional<String> pushed, boolean abandoned) {
    private static final Key<String> HEAD = Key.commit("docs_checked_sha");
    private static final Key<Result> RESULT = Key.of("docs_verdict", Result.class);
    private static final Key<String> PUSHED = Key.commit("docs_settled_sha");
    private static final Key<Boolean> ABANDONED = Key.of("docs_drift_unwind_pending", Boolean.class);
    private static final Key<Long> ABANDONED_AT = Key.of("docs_drift_unwind_asked_at", Long.class);

    public enum Result {
        UPDATED,
        NO_CHANGE
    }

    public static DocsState of(HasState holder) {
        var state = holder.state();
        return new DocsState(state.get(HEAD), state.get(RESULT), state.get(PUSHED), state.is(ABANDONED));
    }

    public boolean lookedAt(String commit) {
        return head.equals(Optional.of(commit));
    }

    public boolean doneFor(String commit) {
        return lookedAt(commit) && result.isPresent();
    }

    public static Change begunOn(String commit) {
        return voided().and(HEAD.set(commit));
    }

    public static Change pushedAs(Optional<String> commit) {
        return PUSHED.put(commit);
    }

    public static Change finished(String commit, Result result) {
        return Change.all(HEAD.set(commit), RESULT.set(result), PUSHED.clear());
    }

    public static Change voided() {
        return RESULT.clear();
    }

    public static Change abandoning() {
        return ABANDONED.set(true);
    }

    public static Change clearedAway() {
        return Change.clear(ABANDONED, ABANDONED_AT, PUSHED);
    }

    static Change following(String from, String to) {
        return Change.given(state -> HEAD.set(to).onlyIf(of(state).doneFor(from)));
    }
}
