package orchestrator.engine;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The branch on GitHub: its pull request, and our last push to it.
 *
 * @param pushedOver the pull request's head that the push replaced
 * @param pushedTo the pull request that the push went to
 * @param planOnItsWay a discussion's plan, from before its push until its pull request is on record
 */
public record Branch(
        Optional<String> name,
        Optional<Integer> pull,
        Optional<String> pushed,
        Optional<String> pushedOver,
        Optional<Integer> pushedTo,
        Optional<String> planOnItsWay) {
    private static final Key<String> NAME = Key.of("branch", String.class);
    private static final Key<Integer> PULL = Key.of("pr_number", Integer.class);
    private static final Key<String> PUSHED = Key.commit("implementing_published_sha");
    private static final Key<String> PUSHED_OVER = Key.commit("implementing_published_lease");
    private static final Key<Integer> PUSHED_TO = Key.of("implementing_published_pr", Integer.class);
    private static final Key<String> PLAN = Key.commit("discussion_publishing_sha");

    public static Branch of(HasState holder) {
        var state = holder.state();
        return new Branch(
                state.get(NAME),
                state.get(PULL),
                state.get(PUSHED),
                state.get(PUSHED_OVER),
                state.get(PUSHED_TO),
                state.get(PLAN));
    }

    /** The key of the pull request's number, if it holds something else. */
    public static Optional<String> damagedPull(HasState holder) {
        return Optional.of(PULL).filter(holder.state()::damaged).map(Key::toString);
    }

    /** The key that is wrong in the record of our last push. */
    public static Optional<String> damagedPush(HasState holder) {
        var state = holder.state();
        return Stream.of(PUSHED, PUSHED_OVER, PUSHED_TO)
                .filter(state::damaged)
                .map(Key::toString)
                .findFirst()
                .or(() -> Optional.of(PUSHED.toString()).filter(key -> state.has(PUSHED_TO) && !state.has(PUSHED)));
    }

    public static String pushedKey() {
        return PUSHED.toString();
    }

    public boolean hasPull(int number) {
        return pull.equals(Optional.of(number));
    }

    public boolean wePushed(String commit) {
        return pushed.equals(Optional.of(commit));
    }

    public boolean wePushedOver(String commit) {
        return pushedOver.equals(Optional.of(commit));
    }

    /** Whether anything of the may be on the remote. */
    public boolean published() {
        return pull.isPresent() || pushed.isPresent() || planOnItsWay.isPresent();
    }

    public static Change named(String branch) {
        return NAME.set(branch);
    }

    public static Change withPull(int number) {
        return PULL.set(number);
    }

    public static Change withoutPull() {
        return PULL.clear();
    }

    public static Change pushedAs(String commit) {
        return PUSHED.set(commit);
    }

    public static Change sentTo(int number) {
        return PUSHED_TO.set(number);
    }

    /** A push has landed. The pull request is 0 while there is none. */
    public static Change afterPush(String branch, String commit, String lease, int pull) {
        return Change.all(
                named(branch),
                pushedAs(commit),
                Change.given(state -> PUSHED_OVER.setNull().onlyIf(pull == 0 || !state.has(PUSHED_OVER))),
                PUSHED_OVER.set(lease).onlyIf(pull != 0 && !lease.equals(commit)),
                sentTo(pull).onlyIf(pull != 0));
    }

    public static Change sendingPlan(Optional<String> commit) {
        return PLAN.put(commit);
    }

    /** The pull request and the pushes are no longer the issue's own work. */
    public static Change superseded() {
        return Change.clear(PULL, PUSHED, PUSHED_OVER, PUSHED_TO);
    }
}
