package orchestrator.workflow.effect;

import orchestrator.workflow.Pass;

/** Replaces a pull request's description. */
public record DescribePull(int number, String body) implements Effect {
    @Override
    public void perform(Pass pass) {
        pass.noteWrite();
        pass.project().github().describePull(number, body);
    }
}
