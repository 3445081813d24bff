package orchestrator.workflow;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.agent.Ending;
import orchestrator.config.AgentSpec;
import orchestrator.config.Setting;
import orchestrator.event.Role;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;

/** A conversation with an agent. Its spec is pinned at the first run, so a changed setting reaches only new ones. */
@SuppressWarnings("ImmutableEnumChecker") // keys and settings never change
public enum Seat {
    DEVELOPER(Role.DEVELOPER, Setting.DEV_AGENT, Keys.DEV_AGENT, Keys.DEV_SESSION, Keys.LAST_AGENT_ACTION_AT),
    DECOMPOSER(Role.DECOMPOSER, "decomposer", Keys.LAST_AGENT_ACTION_AT),
    QUESTION(Role.QUESTION, "question", Keys.LAST_QUESTION_AT),
    DISCUSSION(Role.DECOMPOSER, "discussion", Keys.LAST_DISCUSSION_AT),
    ADJUDICATOR(Role.DECOMPOSER, "late", Keys.LAST_AGENT_ACTION_AT),
    /** Always fresh, and always of the present setting: its keys are only a record. */
    REVIEWER(
            Role.REVIEWER,
            Setting.REVIEW_AGENT,
            Key.of("review_agent", AgentSpec.class),
            Key.of("last_review_session_id", String.class),
            Keys.LAST_REVIEW_AT);

    private static final int MAX_FAILURES_IN_A_ROW = 2;

    private final Role role;
    private final Setting<AgentSpec> setting;
    private final Key<AgentSpec> spec;
    private final Key<String> session;
    private final Key<Instant> stamp;

    Seat(Role role, String prefix, Key<Instant> stamp) {
        this(
                role,
                Setting.DECOMPOSE_AGENT,
                Key.of(prefix + "_agent", AgentSpec.class),
                Key.of(prefix + "_session_id", String.class),
                stamp);
    }

    Seat(Role role, Setting<AgentSpec> setting, Key<AgentSpec> spec, Key<String> session, Key<Instant> stamp) {
        this.role = role;
        this.setting = setting;
        this.spec = spec;
        this.session = session;
        this.stamp = stamp;
    }

    public Role role() {
        return role;
    }

    public AgentSpec spec(Pass pass) {
        var state = pass.state();
        return state.get(spec)
                .filter(pinned -> this != REVIEWER)
                .or(() -> this == DEVELOPER
                        ? state.get(Keys.LEGACY_CODEX_SESSION).map(legacy -> AgentSpec.parse("codex"))
                        : Optional.empty())
                .orElseGet(() -> pass.setting(setting));
    }

    public Optional<String> session(PinnedState state) {
        boolean replacementOwed = this == DEVELOPER
                && state.written(Keys.DEV_RETIREMENT)
                && state.get(Keys.DEV_RETIREMENT)
                        .map(Keys.Retirement::recoveryPending)
                        .orElse(true);
        return state.get(session)
                .or(() -> this == DEVELOPER ? state.get(Keys.LEGACY_CODEX_SESSION) : Optional.empty())
                .filter(id -> !replacementOwed && usable(state, id));
    }

    /** Forgets the session and keeps the spec. */
    public void dropSession(Pass pass) {
        var state = pass.state();
        if (this == DEVELOPER && (state.has(spec) || state.has(Keys.LEGACY_CODEX_SESSION))) {
            state.set(spec, spec(pass));
            state.clear(Keys.LEGACY_CODEX_SESSION);
            state.set(Keys.DEV_RESUMES, 0);
            state.set(Keys.SILENT_PARKS, 0);
        }
        state.clear(session);
    }

    /** The session that a launch resumes. A worn-out developer session is replaced, though not between two tries. */
    Optional<String> resumedBy(Pass pass, Launch launch) {
        return launch.resumePrompt() == null || (wornOut(pass) && !launch.secondTry())
                ? Optional.empty()
                : session(pass.state());
    }

    /** Locks the spec, and forgets a session that the launch does not resume. */
    void take(Pass pass, Launch launch) {
        if (resumedBy(pass, launch).isEmpty()
                && (pass.state().has(session) || session(pass.state()).isPresent() || wornOut(pass))) {
            dropSession(pass);
        }
        pass.state().set(spec, spec(pass));
    }

    /** Records the session that a run had. */
    void leave(Pass pass, Run run) {
        var state = pass.state();
        var id = Optional.ofNullable(run.outcome().session())
                .or(() -> Optional.ofNullable(run.resumed()))
                .filter(value -> usable(state, value));
        state.set(stamp, pass.now());
        id.ifPresent(value -> state.set(session, value));
        if (this != DEVELOPER) {
            return;
        }
        state.set(Keys.DEV_RESUMES, run.resumed() == null ? 0 : state.count(Keys.DEV_RESUMES) + 1);
        if (Descriptor.of(run.spec()).has(Descriptor.Quirk.QUOTA_ENDS_SESSION) && run.ended(Ending.OUT_OF_QUOTA)) {
            var retired = Stream.concat(retired(state).stream(), id.stream()).toList();
            dropSession(pass);
            state.set(Keys.DEV_RETIREMENT, new Keys.Retirement(retired, "quota", true));
        } else if (id.isPresent() && state.written(Keys.DEV_RETIREMENT)) {
            var reason = state.get(Keys.DEV_RETIREMENT).map(Keys.Retirement::reason);
            state.set(Keys.DEV_RETIREMENT, new Keys.Retirement(retired(state), reason.orElse(null), false));
        }
    }

    private boolean wornOut(Pass pass) {
        int most = pass.setting(Setting.DEV_SESSION_MAX_RESUMES);
        return this == DEVELOPER
                && ((most > 0 && pass.state().count(Keys.DEV_RESUMES) >= most)
                        || pass.state().count(Keys.SILENT_PARKS) >= MAX_FAILURES_IN_A_ROW);
    }

    /** An id goes on a command line, where it must not read as an option. */
    private static boolean usable(PinnedState state, String id) {
        return id.matches("\\w[\\w.:-]*") && !retired(state).contains(id);
    }

    private static List<String> retired(PinnedState state) {
        return state.get(Keys.DEV_RETIREMENT).map(Keys.Retirement::sessionIds).orElse(List.of());
    }
}
