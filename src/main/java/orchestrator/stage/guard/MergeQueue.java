package orchestrator.stage.guard;

import java.util.function.Function;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.stage.Guard;
import orchestrator.state.Label;

/** Leaves a pull request alone while it is in the merge queue: GitHub would refuse every push to its branch. */
public final class MergeQueue implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        var merging = view.github().merging();
        boolean queued = view.label().filter(Label::published).isPresent()
                && view.openPull().isPresent()
                && merging.rules(view.target().baseBranch()).queue()
                && merging.queued(view.pull().number());
        // Nothing promises that leaving the queue shows in a watched list.
        return queued ? Step.none().retryLater().waitingFor("the merge queue") : rest.apply(view);
    }
}
