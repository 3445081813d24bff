package orchestrator.stage.planning;

import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Greet;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.stage.Stage;
import orchestrator.state.Label;

/** Ready: hands the issue to its developer, unless it has changed since it was sized up. */
public final class Ready implements Stage {
    @Override
    public Step next(View view) {
        return Replanning.onDrift(view).orElseGet(() -> handOver(view));
    }

    /** The developer's first prompt holds the whole thread, so nothing on it is left to be taken for a reply. */
    static Step handOver(View view) {
        var read = Step.of(new Conversation(view).allRead());
        return (ReadState.of(view).greeting().isPresent() ? read : read.then(Greet.of(view)))
                .moveTo(Label.IMPLEMENTING)
                .continueNow();
    }
}
