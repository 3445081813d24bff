package orchestrator.run;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.agent.Ending;
import orchestrator.config.AgentSpec;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a seat's session with its CLI. Only the developer's is counted, and replaced when it is worn out.
 *
 * @param id empty when there is none that may be resumed
 * @param failures how many runs in a row gave no reply
 */
public record Session(
        Seat seat,
        Optional<AgentSpec> spec,
        Optional<String> id,
        Optional<Instant> lastRun,
        int resumes,
        int failures) {
    private static final Key<Retirement> RETIREMENT = Key.of("dev_session_retirement", Retirement.class);
    private static final Key<Integer> RESUMES = Key.of("dev_resume_count", Integer.class);
    private static final Key<Integer> FAILURES = Key.of("silent_park_count", Integer.class);
    private static final int MAX_FAILURES = 2;

    /** Developer sessions that failed for good and are never resumed. */
    private record Retirement(
            List<String> sessionIds, @Nullable String reason, boolean recoveryPending) {
        Retirement {
            sessionIds = List.copyOf(sessionIds);
        }
    }

    public static Session of(HasState holder, Seat seat) {
        var state = holder.state();
        boolean developer = seat == Seat.DEVELOPER;
        boolean awaitsReplacement = developer
                && state.written(RETIREMENT)
                && state.get(RETIREMENT).map(Retirement::recoveryPending).orElse(true);
        return new Session(
                seat,
                state.get(specKey(seat)),
                state.get(idKey(seat)).filter(id -> !awaitsReplacement && usable(state, id)),
                state.get(timeKey(seat)),
                developer ? state.count(RESUMES) : 0,
                developer ? state.count(FAILURES) : 0);
    }

    /** The session that a launch resumes. A worn-out one is replaced, though not between two tries, and so is another agent's. */
    static Optional<String> resumedBy(View view, Launch launch) {
        var session = of(view, launch.task().seat());
        return session.id.filter(id -> launch.resumePrompt() != null
                && session.spec.stream().allMatch(session.seat.spec(view)::equals)
                && (launch.followsOn() || !session.wornOut(view)));
    }

    /** Forgets the session and keeps the spec. */
    public static Change dropped(Seat seat) {
        return Change.given(state ->
                        RESUMES.set(0).and(FAILURES.set(0)).onlyIf(seat == Seat.DEVELOPER && state.has(specKey(seat))))
                .and(idKey(seat).clear());
    }

    /** Fills in what the seat lacks of a session that is known from elsewhere. */
    public static Change adopted(Seat seat, AgentSpec spec, String id) {
        return Change.given(state -> specKey(seat)
                .set(spec)
                .onlyIf(!state.has(specKey(seat)))
                .and(idKey(seat).set(id).onlyIf(!state.has(idKey(seat)))));
    }

    public static Change developerAnswered() {
        return FAILURES.set(0);
    }

    public static Change resumesReset() {
        return RESUMES.set(0);
    }

    public static Change keptFrom(PinnedState earlier) {
        return Change.copy(earlier, RETIREMENT);
    }

    static Change developerFailed() {
        return Change.increment(FAILURES);
    }

    /** Locks the spec, and forgets a session that the launch does not resume. */
    static Change taken(View view, Launch launch) {
        var seat = launch.task().seat();
        boolean replaced = resumedBy(view, launch).isEmpty()
                && (view.state().has(idKey(seat)) || of(view, seat).wornOut(view));
        return dropped(seat).onlyIf(replaced).and(specKey(seat).set(seat.spec(view)));
    }

    /** Records the session that a run had. */
    static Change leftBy(Run run, View view) {
        var seat = run.task().seat();
        var state = view.state();
        var id = Optional.ofNullable(run.outcome().session())
                .or(() -> Optional.ofNullable(run.resumed()))
                .filter(value -> usable(state, value));
        var left = timeKey(seat).set(view.now()).and(id.map(idKey(seat)::set).orElse(Change.NONE));
        if (seat != Seat.DEVELOPER) {
            return left;
        }
        if (Descriptor.of(run.spec()).has(Descriptor.Quirk.QUOTA_ENDS_SESSION) && run.ended(Ending.OUT_OF_QUOTA)) {
            return Change.all(
                    left,
                    dropped(seat),
                    RETIREMENT.set(new Retirement(
                            Stream.concat(retired(state).stream(), id.stream()).toList(), "quota", true)));
        }
        var replaced = new Retirement(
                retired(state), state.get(RETIREMENT).map(Retirement::reason).orElse(null), false);
        return Change.all(
                left,
                RESUMES.set(
                        run.resumed() == null
                                ? 0
                                : state.count(RESUMES) + (run.launch().carriesOn() == null ? 1 : 0)),
                HostState.developerTold(),
                RETIREMENT.set(replaced).onlyIf(id.isPresent() && state.written(RETIREMENT)));
    }

    private boolean wornOut(View view) {
        int most = view.setting(Setting.DEV_SESSION_MAX_RESUMES);
        return (most > 0 && resumes >= most) || failures >= MAX_FAILURES;
    }

    /** An id goes on a command line, where it must not read as an option. */
    private static boolean usable(PinnedState state, String id) {
        return id.matches("\\w[\\w.:-]*") && !retired(state).contains(id);
    }

    private static List<String> retired(PinnedState state) {
        return state.get(RETIREMENT).map(Retirement::sessionIds).orElse(List.of());
    }

    private static Key<AgentSpec> specKey(Seat seat) {
        return Key.of(prefix(seat) + "_agent", AgentSpec.class);
    }

    private static Key<String> idKey(Seat seat) {
        return Key.of((seat == Seat.REVIEWER ? "last_" : "") + prefix(seat) + "_session_id", String.class);
    }

    private static Key<Instant> timeKey(Seat seat) {
        boolean ownTime = seat == Seat.QUESTION || seat == Seat.DISCUSSION || seat == Seat.REVIEWER;
        return Key.time("last_" + (ownTime ? prefix(seat) : "agent_action") + "_at");
    }

    private static String prefix(Seat seat) {
        return switch (seat) {
            case DEVELOPER -> "dev";
            case ADJUDICATOR -> "late";
            case REVIEWER -> "review";
            case DECOMPOSER, QUESTION, DISCUSSION -> Text.lower(seat.name());
        };
    }
}
