package orchestrator.stage;

import orchestrator.config.Setting;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.PostComment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** No label: greets an issue that was asked for, and sends it to be sized up. */
public final class Pickup implements Stage {
    private static final Logger LOG = LoggerFactory.getLogger(Pickup.class);

    @Override
    public Step next(Pass pass) {
        if (pass.hasPinnedComment()) {
            LOG.info("{}: its label was removed, so it waits until a person applies one", pass);
            return Step.none();
        }

        pass.state().set(Keys.CREATED_AT, pass.now());
        pass.state().set(Keys.REQUIREMENTS, pass.conversation().requirements().hash());
        return PostComment.greeting(pass)
                .moveTo(pass.setting(Setting.DECOMPOSE) ? Label.DECOMPOSING : Label.IMPLEMENTING)
                .again();
    }
}
