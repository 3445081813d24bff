package orchestrator.stage.talk;

import java.util.Map;
import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.conversation.Input;

/** What people said to a round of a question or a discussion. */
final class FollowUp {
    static final String TRY_AGAIN = "Reply `/orchestrator continue` to try again, or reply with more to say.";

    private FollowUp() {}

    /** Whether the issue is parked by this stage. Nobody will answer another stage's park here. */
    static boolean awaited(Pass pass, Label stage) {
        return pass.state().park().filter(park -> park.of(stage)).isPresent();
    }

    static boolean given(Input input) {
        return input.hasWords() || input.hasContinue();
    }

    /** The prompt that takes it to the agent; empty while there is nothing to take. */
    static Optional<String> to(Pass pass, Input input, String prompt) {
        return given(input)
                ? Optional.of(pass.prompts()
                        .render(
                                prompt,
                                Map.of("replies", Text.blockquote(input.hasWords() ? input.text() : "Please go on."))))
                : Optional.empty();
    }
}
