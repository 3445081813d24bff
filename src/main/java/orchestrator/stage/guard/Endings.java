package orchestrator.stage.guard;

import java.util.function.Function;
import orchestrator.delivery.Finish;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.sizegate.Cycle;
import orchestrator.split.Family;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Park;

/** Ends an issue that was closed, or whose pull request was merged or closed. No agent runs after that. */
public final class Endings implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        boolean open = view.issue().open();
        // A candidate that the size gate holds has its label put back, whatever a person has moved it to.
        boolean heldBySize = open
                && Branch.of(view).pull().isEmpty()
                && Cycle.in(Cycle.Status.HELD, view).isPresent();
        if (heldBySize || view.wears(Label.QUESTION, Label.DISCUSSION)) {
            return rest.apply(view);
        }
        if (view.label().filter(Label::building).isEmpty()) {
            if (open) {
                return rest.apply(view);
            }
            return view.wears(Label.UMBRELLA) && Family.of(view).resolved()
                    ? Step.none().moveTo(Label.DONE)
                    : Step.none();
        }
        // A merge closes the issue too, and may have landed between the two readings.
        var pull =
                view.findPull().map(read -> !open && read.open() ? view.github().pull(read.number()) : read);
        var ended = pull.filter(found -> !found.open()
                && !(view.wears(Label.IMPLEMENTING) && DiscussionState.of(view).isPlan(found.head())));
        if (ended.isPresent()) {
            return new Finish(view).with(ended.get());
        }
        if (!open) {
            return view.wears(Label.FIXING) && pull.isEmpty() ? Step.none() : new Finish(view).abandoned();
        }
        return pull.isEmpty() && !view.wears(Label.IMPLEMENTING) ? withoutPull(view) : rest.apply(view);
    }

    private static Step withoutPull(View view) {
        return view.parked()
                ? Step.none()
                : Step.park(
                        view.wears(Label.RESOLVING_CONFLICT) ? Park.MISSING_PR_NUMBER : Park.NO_PULL_REQUEST,
                        "This issue is labelled `%s`, but I have no pull request on record for it."
                                .formatted(view.label().orElseThrow().wireName()),
                        "To have it built, change the label to `workflow:implementing` and reply here.");
    }
}
