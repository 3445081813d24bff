package orchestrator.stage.guard;

import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.OperatorCommand;
import orchestrator.workflow.conversation.Surface;
import orchestrator.workflow.effect.PostComment;

/** Answers a mistyped command, once, with what to type. */
public final class CommandHints implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        if (!pass.hasPinnedComment() || pass.label().map(Label::ended).orElse(true)) {
            return Optional.empty();
        }
        return pass.conversation().unread().items().stream()
                .filter(item -> item.surface() == Surface.ISSUE || item.surface() == Surface.PULL)
                .flatMap(item -> {
                    int on = item.surface() == Surface.ISSUE
                            ? pass.number()
                            : pass.pull().number();
                    var receipt = Markers.receipt("hint " + item.comment().id());
                    return hint(item.comment().body())
                            .filter(text -> pass.said(on, receipt).isEmpty())
                            .map(text -> PostComment.once(pass, on, ":information_source: " + text, receipt)
                                    .again())
                            .stream();
                })
                .findFirst();
    }

    private static Optional<String> hint(String body) {
        var authorize = OperatorCommand.AUTHORIZE_OVERSIZED;
        if (authorize.in(body).isPresent() && !authorize.bare(body)) {
            return Optional.of("That command counts only as a comment of its own, with nothing else in it: `"
                    + authorize.example() + "`");
        }
        return OperatorCommand.nearMiss(body)
                .map(meant ->
                        "I did not take that as a command. If you meant one, type it on a line of its own, like this: `"
                                + meant.example() + "`");
    }
}
