package orchestrator.workflow.effect;

import orchestrator.workflow.Pass;

/** Closes the issue, as completed or as not planned. */
public record CloseIssue(boolean completed) implements Effect {
    @Override
    public void perform(Pass pass) {
        if (pass.issue().open()) {
            pass.project().github().closeIssue(pass.number(), completed);
        }
    }
}
