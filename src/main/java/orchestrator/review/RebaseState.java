package orchestrator.review;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * Our rebases of a pull request that kept its patch.
 *
 * @param last the head that the latest one made
 */
public record RebaseState(Optional<String> last) {
    private static final Key<String> LAST = Key.commit("last_rebase_sha").removable();

    public static RebaseState of(HasState holder) {
        return new RebaseState(holder.state().get(LAST));
    }

    public boolean made(String head) {
        return last.equals(Optional.of(head));
    }

    public static Change rebasedAs(String head) {
        return LAST.set(head);
    }
}
