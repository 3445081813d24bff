package orchestrator.publish;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;

/** Replaces a pull request's description. */
public record DescribePull(int number, String body) implements Effect {
    @Override
    public void perform(Pass pass) {
        pass.readings().noteWrite();
        pass.github().describePull(number, body);
    }
}
