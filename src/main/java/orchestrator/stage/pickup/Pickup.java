package orchestrator.stage.pickup;

import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Greet;
import orchestrator.engine.Milestone;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.stage.Stage;
import orchestrator.state.Change;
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
        if (view.setting(Setting.DECOMPOSE) && !view.setting(Setting.PROGRESS_COMMENTS)) {
            return Step.of(new LabelFirst()).continueNow();
        }
        return Step.of(begun(view))
                .then(Greet.of(view))
                .moveTo(view.setting(Setting.DECOMPOSE) ? Label.DECOMPOSING : Label.IMPLEMENTING)
                .continueNow();
    }

    static Change begun(View view) {
        return Milestone.CREATED.at(view.now()).and(new Conversation(view).requirementsSeen());
    }
}
