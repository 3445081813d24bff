package orchestrator.review;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Shapes;

/**
 * What is known of our own runs of VERIFY_COMMANDS.
 *
 * @param passed the last run that passed
 * @param sent the failures that went to the developer since a head was last fit for the ping
 */
public record VerifyState(Optional<Passed> passed, Optional<Sent> sent) {
    private static final Key<Passed> PASSED =
            Key.of("verify_passed", Passed.class).removable();
    private static final Key<Sent> SENT =
            Key.of("verify_failures_sent", Sent.class).removable();

    /** A pass holds for every commit with that tree. The context is the digest of the verify settings. */
    public record Passed(String commit, String tree, String context) {
        public Passed {
            Shapes.commits(commit, tree);
            Shapes.present(context);
        }
    }

    /** How many there were, and the commit of the last. */
    public record Sent(String commit, int rounds) {
        public Sent {
            Shapes.commits(commit);
        }
    }

    public static VerifyState of(HasState holder) {
        return new VerifyState(holder.state().get(PASSED), holder.state().get(SENT));
    }

    int rounds() {
        return sent.map(Sent::rounds).orElse(0);
    }

    boolean developerSaw(String commit) {
        return sent.filter(last -> last.commit.equals(commit)).isPresent();
    }

    /** The failure on this commit goes to the developer, which begins a round unless it has had it before. */
    public static Change sentToDeveloper(String commit) {
        return Change.given(state -> SENT.set(new Sent(commit, of(state).rounds() + 1))
                .onlyIf(!of(state).developerSaw(commit)));
    }

    public static Change roundsReset() {
        return SENT.clear();
    }

    static Change passedAs(Passed run) {
        return PASSED.set(run);
    }

    static Change failed() {
        return PASSED.clear();
    }
}
