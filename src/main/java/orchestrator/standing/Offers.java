package orchestrator.standing;

import java.util.LinkedHashSet;
import java.util.List;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Steering;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.event.Event;
import orchestrator.run.CutShort;
import orchestrator.run.Ledger;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;

/** The commands that would do something on an issue as it stands. */
final class Offers {
    private Offers() {}

    static List<Event.Offer> of(Label label, PinnedState state) {
        boolean stopped = Steering.stopped(state);
        boolean waitsToRun = !Parking.of(state).is()
                && CutShort.of(state)
                        .filter(last -> last.cause() != CutShort.Cause.STOP
                                && Ledger.of(state).charge().isEmpty())
                        .isPresent();
        var commands = new LinkedHashSet<OperatorCommand>();
        if (!label.ended()) {
            if (stopped || waitsToRun) {
                commands.add(OperatorCommand.CONTINUE);
            }
            if (!stopped) {
                Parking.cause(state).flatMap(ParkWords::command).ifPresent(commands::add);
                if (label == Label.IN_REVIEW && Branch.of(state).pull().isPresent()) {
                    commands.add(OperatorCommand.REBASE);
                }
                commands.add(OperatorCommand.STOP);
            }
        }
        commands.addAll(List.of(OperatorCommand.RESTART, OperatorCommand.HELP));
        return commands.stream()
                .map(command -> new Event.Offer(
                        command.example(),
                        stopped && command == OperatorCommand.CONTINUE
                                ? "goes on from where it was stopped"
                                : effect(command)))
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
            case STOP -> "ends any run and keeps its work, until you continue";
            case RESTART -> "begins again from the base branch, and closes the pull request if there is one";
            case HELP -> "lists what you can type";
            case START -> "starts work on the issue";
        };
    }
}
