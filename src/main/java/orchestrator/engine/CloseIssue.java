package orchestrator.engine;

/** Closes the issue, as completed or as not planned. */
public record CloseIssue(boolean completed) implements Effect {
    @Override
    public void perform(Pass pass) {
        if (pass.view().issue().open()) {
            pass.github().closeIssue(pass.number(), completed);
        }
    }
}
