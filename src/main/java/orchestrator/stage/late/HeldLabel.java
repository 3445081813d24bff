package orchestrator.stage.late;

import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.late.Exemption;

/** While a candidate is held only the adjudication may run, so a label that someone moved is put back.
 * A commit that has left the gate and is not pushed yet comes before any stage too. */
public final class HeldLabel implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        var state = pass.state();
        var held = LateCycle.in(LateCycle.Status.HELD, state);
        new Exemption(pass).reportTransfer();
        if (pass.label().map(Label::ended).orElse(true)) {
            return Optional.empty();
        }
        if (held.isEmpty()) {
            return new Unpublished(pass).check();
        }
        if (!pass.wears(Label.DECOMPOSING)) {
            return new Authorizing(pass, held.get()).retireIfHandedOn().or(() -> Optional.of(putBack(pass)));
        }
        return state.get(Late.OWED_NOTICE).map(owed -> {
            // The original daemon parked and died before it said so. Unparked, the stage finds the same cause and does.
            state.clear(Late.OWED_NOTICE);
            state.unpark();
            return Step.none().again();
        });
    }

    private static Step putBack(Pass pass) {
        return Step.none()
                .say(
                        ":straight_ruler: An oversized commit is held here, so I have put `workflow:decomposing` back in place of `%s`. Answer the last notice, or close the issue."
                                .formatted(pass.label().orElseThrow().wireName()))
                .then(MoveLabel.of(pass, Label.DECOMPOSING));
    }
}
