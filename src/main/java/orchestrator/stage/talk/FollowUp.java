package orchestrator.stage.talk;

import java.util.Map;
import java.util.Optional;
import orchestrator.conversation.Input;
import orchestrator.engine.Parking;
import orchestrator.engine.View;
import orchestrator.run.Prompts;
import orchestrator.state.Label;
import orchestrator.text.Text;

/** What people said to a round of a question or a discussion. */
final class FollowUp {
    static final String TRY_AGAIN = "Reply `/orchestrator continue` to try again, or reply with more to say.";

    private FollowUp() {}

    /** Whether the issue is parked by this stage. Nobody will answer another stage's park here. */
    static boolean awaited(View view, Label stage) {
        return Parking.of(view).park().filter(park -> park.of(stage)).isPresent();
    }

    static boolean given(Input input) {
        return input.hasWords() || input.hasContinue();
    }

    /** The prompt that takes it to the agent; empty while there is nothing to take. */
    static Optional<String> to(View view, Input input, String prompt) {
        return given(input)
                ? Optional.of(new Prompts(view)
                        .render(
                                prompt,
                                Map.of("replies", Text.blockquote(input.hasWords() ? input.text() : "Please go on."))))
                : Optional.empty();
    }
}
