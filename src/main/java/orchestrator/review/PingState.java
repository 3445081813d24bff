package orchestrator.review;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.engine.Parking;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Park;
import orchestrator.state.Shapes;

/**
 * Whether people have been told that the pull request is ready, and what is known of its checks.
 *
 * @param head the one that the ping stands for
 */
public record PingState(Optional<String> head, Optional<CheckWatch> checks) {
    private static final Key<String> HEAD = Key.commit("ready_ping_sha");
    private static final Key<CheckWatch> CHECKS = Key.of("checks", CheckWatch.class);

    /**
     * The checks of one head.
     *
     * @param since when this head was first looked at
     * @param sent the checks whose failure on this head has gone to the developer
     * @param rounds how often that has happened since the checks were last green
     */
    public record CheckWatch(String head, Instant since, List<String> sent, int rounds) {
        public CheckWatch {
            Shapes.present(head, since, sent);
        }
    }

    public static PingState of(HasState holder) {
        return new PingState(holder.state().get(HEAD), holder.state().get(CHECKS));
    }

    public boolean standsFor(String commit) {
        return head.equals(Optional.of(commit));
    }

    public static Change pinged(String commit) {
        return HEAD.set(commit);
    }

    public static Change withdrawn() {
        return HEAD.clear();
    }

    public static Change watching(CheckWatch checks) {
        return CHECKS.set(checks);
    }

    /** These failures go to the developer, which begins a round unless it has had them all. */
    public static Change sentToDeveloper(List<String> names) {
        return Change.given(state -> state.get(CHECKS)
                .filter(watch -> !watch.sent.containsAll(names))
                .map(watch -> watching(new CheckWatch(
                        watch.head,
                        watch.since,
                        Stream.concat(watch.sent.stream(), names.stream()).toList(),
                        watch.rounds + 1)))
                .orElse(Change.NONE));
    }

    /** Lifts the parks that only keep back the ping, and mean nothing once the head or the stage changes. */
    public static Change parkLifted() {
        return Parking.liftedFrom(Park.UNMERGEABLE, Park.CHECKS_FAILING, Park.CHECKS_PENDING);
    }

    static Change following(String from, String to) {
        return Change.given(state -> pinged(to).onlyIf(of(state).standsFor(from)));
    }
}
