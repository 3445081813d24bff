package orchestrator.stage.pickup;

import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Greet;
import orchestrator.engine.Milestone;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.stage.Stage;
import orchestrator.state.Label;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** No label: greets an issue that was asked for, and sends it to be sized up. */
public final class Pickup implements Stage {
    private static final Logger LOG = LoggerFactory.getLogger(Pickup.class);

    @Override
    public Step next(View view) {
        if (view.hasPinnedComment()) {
            LOG.info("{}: its label was removed, so it waits until a person applies one", view);
            return Step.none();
        }
        return Step.of(Milestone.CREATED.at(view.now()), new Conversation(view).requirementsSeen())
                .then(Greet.of(view))
                .moveTo(view.setting(Setting.DECOMPOSE) ? Label.DECOMPOSING : Label.IMPLEMENTING)
                .continueNow();
    }
}
