package orchestrator.run;

import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.event.Role;
import orchestrator.state.HasState;

/** A conversation with an agent. Its spec is pinned at the first run, so a changed setting reaches only new ones. */
public enum Seat {
    DEVELOPER(Role.DEVELOPER),
    DECOMPOSER(Role.DECOMPOSER),
    QUESTION(Role.QUESTION),
    DISCUSSION(Role.DECOMPOSER),
    ADJUDICATOR(Role.DECOMPOSER),
    /** Always fresh, and always of the present setting. */
    REVIEWER(Role.REVIEWER);

    private final Role role;

    Seat(Role role) {
        this.role = role;
    }

    public Role role() {
        return role;
    }

    /** What notices call it. */
    public String words() {
        return switch (this) {
            case DEVELOPER -> "developer";
            case REVIEWER -> "reviewer";
            case DECOMPOSER, ADJUDICATOR -> "planner";
            case QUESTION, DISCUSSION -> "agent";
        };
    }

    public AgentSpec spec(View view) {
        return switch (this) {
            case REVIEWER -> view.setting(Setting.REVIEW_AGENT);
            case DEVELOPER ->
                new Profiles(view)
                        .chosen()
                        .or(Session.of(view, this)::spec)
                        .orElseGet(() -> view.setting(Setting.DEV_AGENT));
            default -> Session.of(view, this).spec().orElseGet(() -> view.setting(Setting.DECOMPOSE_AGENT));
        };
    }

    /** The id of the session that can be resumed. */
    public Optional<String> session(HasState holder) {
        return Session.of(holder, this).id();
    }
}
