package orchestrator.workflow;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.config.AgentSpec;
import orchestrator.config.Backend;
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
        var retired =
                state.get(Keys.DEV_RETIREMENT).map(Keys.Retirement::sessionIds).orElse(List.of());
        return state.get(session)
                .or(() -> this == DEVELOPER ? state.get(Keys.LEGACY_CODEX_SESSION) : Optional.empty())
                .filter(id -> id.matches("\\w[\\w.:-]*") && !retired.contains(id));
    }

    /** Forgets the session and keeps the spec. */
    public void dropSession(Pass pass) {
        var state = pass.state();
        if (this == DEVELOPER && session(state).isPresent()) {
            state.set(spec, spec(pass));
            state.clear(Keys.LEGACY_CODEX_SESSION);
            state.set(Keys.DEV_RESUMES, 0);
            state.set(Keys.SILENT_PARKS, 0);
        }
        state.clear(session);
    }

    /** Locks the spec, and gives the session that a launch resumes. A worn-out developer session is replaced. */
    Optional<String> take(Pass pass, boolean resume) {
        var state = pass.state();
        state.set(spec, spec(pass));
        int most = pass.setting(Setting.DEV_SESSION_MAX_RESUMES);
        boolean wornOut = this == DEVELOPER
                && ((most > 0 && state.count(Keys.DEV_RESUMES) >= most) || state.count(Keys.SILENT_PARKS) >= 2);
        if (!resume || wornOut) {
            dropSession(pass);
        }
        return session(state);
    }

    /** Records the session that a run had. */
    void leave(Pass pass, Run run) {
        var state = pass.state();
        var id = Optional.ofNullable(run.outcome().session());
        state.set(stamp, pass.now());
        id.ifPresent(value -> state.set(session, value));
        if (this != DEVELOPER) {
            return;
        }
        state.set(Keys.DEV_RESUMES, run.resumed() == null ? 0 : state.count(Keys.DEV_RESUMES) + 1);
        var retired = new ArrayList<>(
                state.get(Keys.DEV_RETIREMENT).map(Keys.Retirement::sessionIds).orElse(List.of()));
        // An agy conversation that hit its quota keeps failing after the reset.
        if (run.spec().backend() == Backend.AGY && run.outcome().ending() == Ending.OUT_OF_QUOTA) {
            session(state).ifPresent(retired::add);
            dropSession(pass);
            state.set(Keys.DEV_RETIREMENT, new Keys.Retirement(retired, "quota", true));
        } else if (session(state).isPresent()) {
            state.get(Keys.DEV_RETIREMENT)
                    .ifPresent(
                            old -> state.set(Keys.DEV_RETIREMENT, new Keys.Retirement(retired, old.reason(), false)));
        }
    }
}
