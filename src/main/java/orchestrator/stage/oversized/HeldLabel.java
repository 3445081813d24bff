package orchestrator.stage.oversized;

import java.util.function.Function;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.ReportTransfer;
import orchestrator.stage.Guard;
import orchestrator.state.Label;

/** While a candidate is held only the adjudication may run, so a label that someone moved is put back. */
public final class HeldLabel implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (new ReportTransfer().askedAgainIfLost(view)) {
            return Step.of(new ReportTransfer()).continueNow();
        }
        return Cycle.in(Cycle.Status.HELD, view)
                .filter(held -> view.label().isPresent() && !view.wears(Label.DECOMPOSING, Label.DONE, Label.REJECTED))
                .map(held -> new Authorizing(view, held).retireIfHandedOn().orElseGet(() -> putBack(view)))
                .orElseGet(() -> rest.apply(view));
    }

    private static Step putBack(View view) {
        return Step.none()
                .say(
                        ":straight_ruler: An oversized commit still waits for a decision here, so I have put `workflow:decomposing` back in place of `%s`. Answer the last notice, or close the issue."
                                .formatted(view.label().orElseThrow().wireName()))
                .then(MoveLabel.of(view, Label.DECOMPOSING));
    }
}
