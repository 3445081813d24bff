package orchestrator.delivery;

import orchestrator.engine.Journal;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.review.ConflictState;
import orchestrator.review.ReviewState;
import orchestrator.state.Label;

/** The way into resolving_conflict, for a base refresh and for a fix that cannot be pushed. */
public record Conflicts(View view) {
    public static final String NOTHING_LEFT = "The base already has all of its changes, so it can probably be closed.";

    public Step enter(String why) {
        return Step.of(ConflictState.entered())
                .then(Journal.progress(
                        view,
                        "It conflicts with its base branch, so the developer is to rebase it.",
                        Step.none().sayOnPull(":construction: " + why)))
                .moveTo(Label.RESOLVING_CONFLICT)
                .emit(new Event.ConflictRound(
                        ReviewState.facts(view, view.pull().head()), "entered", null));
    }
}
