package orchestrator.stage.guard;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Surface;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** Answers a comment that will not do what its writer meant, once, with what to type. */
public final class CommandHints implements Guard {
    private record Hint(int on, Comment comment, String text) {
        String receipt() {
            return Markers.receipt("hint " + comment.id());
        }
    }

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (!view.hasPinnedComment() || view.label().map(Label::ended).orElse(true)) {
            return rest.apply(view);
        }
        var commands = new Conversation(view)
                .unread().items().stream()
                        .filter(item -> item.surface() == Surface.ISSUE || item.surface() == Surface.PULL)
                        .flatMap(item -> hint(view, item.comment().body()).stream()
                                .map(text -> new Hint(
                                        item.surface() == Surface.ISSUE
                                                ? view.number()
                                                : view.pull().number(),
                                        item.comment(),
                                        text)));
        return commands.filter(hint -> view.said(hint.on, hint.receipt()).isEmpty())
                .findFirst()
                .map(hint -> PostComment.once(view, hint.on, ":information_source: " + hint.text, hint.receipt())
                        .continueNow())
                .orElseGet(() -> rest.apply(view));
    }

    private static Optional<String> hint(View view, String body) {
        var authorize = OperatorCommand.AUTHORIZE_OVERSIZED;
        if (authorize.in(body).isPresent() && !authorize.bare(body)) {
            return Optional.of("That command counts only as a comment of its own, with nothing else in it: `"
                    + authorize.example() + "`");
        }
        return OperatorCommand.nearMiss(body)
                .or(() -> Parking.of(view)
                        .park()
                        .flatMap(CommandHints::onlyWayOut)
                        .filter(command -> command.buriedIn(body)))
                .map(meant ->
                        "I did not take that as a command. If you meant one, type it on a line of its own, like this: `"
                                + meant.example() + "`");
    }

    /** Under any other park, words around a command reach an agent and need no hint. */
    private static Optional<OperatorCommand> onlyWayOut(Park park) {
        return switch (park) {
            case RETRY_CAP, REVIEWER_USAGE_LIMIT -> Optional.of(OperatorCommand.CONTINUE);
            case AGENT_RUN_LIMIT -> Optional.of(OperatorCommand.ADD_AGENT_RUNS);
            case COST_LIMIT -> Optional.of(OperatorCommand.ADD_BUDGET);
            case REVIEW_CAP -> Optional.of(OperatorCommand.ADD_REVIEW_ROUNDS);
            default -> Optional.empty();
        };
    }
}
