package orchestrator.publish;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * A commit that must be pushed before any stage goes on.
 *
 * @param lease the head that it may replace. A commit that has one has been through the size gate
 * @param damaged whether there is a lease and no readable commit
 */
public record WaitingPush(Optional<String> commit, Optional<String> lease, boolean damaged) {
    private static final Key<String> COMMIT = Key.commit("late_approved_sha");
    private static final Key<String> LEASE = Key.commit("late_approved_lease");
    private static final Key<String> BASIS = Key.of("late_approved_basis", String.class);

    public static WaitingPush of(HasState holder) {
        var state = holder.state();
        return new WaitingPush(
                state.get(COMMIT),
                state.get(LEASE),
                state.has(LEASE) && state.get(COMMIT).isEmpty());
    }

    public boolean is(String candidate) {
        return commit.equals(Optional.of(candidate));
    }

    public static String leaseKey() {
        return LEASE.toString();
    }

    public static Change first(String commit) {
        return COMMIT.set(commit);
    }

    public static Change authorized(String commit) {
        return COMMIT.set(commit).and(BASIS.set("authorization"));
    }

    public static Change over(String lease, String commit) {
        return COMMIT.set(commit).and(LEASE.set(lease));
    }

    public static Change none() {
        return Change.clear(COMMIT, LEASE, BASIS);
    }
}
