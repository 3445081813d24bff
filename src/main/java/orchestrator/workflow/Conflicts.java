package orchestrator.workflow;

import orchestrator.event.Event;
import orchestrator.state.Keys;
import orchestrator.state.Label;

/** The way into resolving_conflict, for a base refresh and for a fix that cannot be pushed. */
public record Conflicts(Pass pass) {
    public Step enter(String why) {
        pass.state().set(Keys.CONFLICT_ROUND, pass.state().count(Keys.CONFLICT_ROUND));
        return Step.none()
                .sayOnPull(":construction: " + why)
                .moveTo(Label.RESOLVING_CONFLICT)
                .emit(new Event.ConflictRound(pass.facts(pass.pull().head()), "entered", null));
    }
}
