package orchestrator.standing;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.conversation.OperatorCommand;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.event.Event;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;

/** The commands that would do something on an issue as it stands. */
final class Offers {
    private Offers() {}

    static List<Event.Offer> of(Label label, PinnedState state) {
        var rebase = Optional.of(OperatorCommand.REBASE)
                .filter(any ->
                        label == Label.IN_REVIEW && Branch.of(state).pull().isPresent());
        return Stream.of(Parking.cause(state).flatMap(ParkWords::command), rebase)
                .flatMap(Optional::stream)
                .map(command -> new Event.Offer(command.example(), effect(command)))
                .toList();
    }

    private static String effect(OperatorCommand command) {
        return switch (command) {
            case CONTINUE -> "tries again now";
            case ADD_AGENT_RUNS -> "allows that many more agent runs";
            case ADD_REVIEW_ROUNDS -> "allows that many more review rounds";
            case ADD_BUDGET -> "allows that many more dollars";
            case AUTHORIZE_OVERSIZED -> "publishes the oversized commit whole";
            case REBASE -> "brings the pull request up to date with its base branch";
            case START -> "starts work on the issue";
        };
    }
}
