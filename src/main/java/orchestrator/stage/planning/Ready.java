package orchestrator.stage.planning;

import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.PostComment;

/** Ready: hands the issue to its developer, unless it has changed since it was sized up. */
public final class Ready implements Stage {
    @Override
    public Step next(Pass pass) {
        return Replanning.onDrift(pass).orElseGet(() -> handOver(pass));
    }

    /** The developer's first prompt holds the whole thread, so nothing on it is left to be taken for a reply. */
    static Step handOver(Pass pass) {
        pass.conversation().readAll();
        var greeting = pass.state().has(Keys.PICKUP_COMMENT) ? Step.none() : PostComment.greeting(pass);
        return greeting.moveTo(Label.IMPLEMENTING).again();
    }
}
