package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.state.Markers;

/** Closes the pull request of an issue that begins again, and says why. */
public record AbandonPull(int number) implements Effect {
    @Override
    public void perform(Pass pass) {
        if (pass.github().pull(number).open()) {
            PostComment.plain(
                            number,
                            ":arrows_counterclockwise: #%d was restarted, so a new pull request will take the place of this one."
                                    .formatted(pass.number()),
                            Markers.receipt("abandoned " + number))
                    .performOnce(pass);
            pass.readings().noteWrite();
            pass.github().closePull(number);
        }
    }
}
