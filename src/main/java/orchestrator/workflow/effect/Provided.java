package orchestrator.workflow.effect;

import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.workflow.Pass;
import orchestrator.workflow.report.Approval;

/** An effect that vouches for a head, so it happens only if a new reading still shows what it was decided on. */
public record Provided(String head, String requirements, Effect effect) implements Effect {
    public static Provided unchanged(Pass pass, Effect effect) {
        return new Provided(
                pass.pull().head(), pass.conversation().requirements().hash(), effect);
    }

    @Override
    public boolean landed(Pass pass) {
        return effect.landed(pass);
    }

    @Override
    public boolean onRecord(Pass pass) {
        return effect.onRecord(pass);
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        if (!pass.pull().open()
                || !pass.pull().head().equals(head)
                || !pass.conversation().requirements().are(requirements)
                || !new Approval(pass).stands()) {
            throw new Overtaken("the head, the requirements, the report or the evidence changed");
        }
        effect.perform(pass);
    }

    @Override
    public Optional<Label> movesTo() {
        return effect.movesTo();
    }
}
