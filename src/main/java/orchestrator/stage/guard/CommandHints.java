package orchestrator.stage.guard;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Steering;
import orchestrator.conversation.Surface;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.run.Profiles;
import orchestrator.stage.Guard;
import orchestrator.standing.Standings;
import orchestrator.standing.StatusText;
import orchestrator.state.Markers;

/** Answers a request for help, and a comment or label that will not do what its writer meant, once, with what to type. */
public final class CommandHints implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        return next(view).map(hint -> Step.of(hint).continueNow()).orElseGet(() -> rest.apply(view));
    }

    /** The first answer that has yet to be given. */
    public static Optional<PostComment> next(View view) {
        if (!view.hasPinnedComment() || !view.issue().open()) {
            return Optional.empty();
        }
        var steering = new Steering(view);
        var unread = new Conversation(view)
                .unread().items().stream()
                        .filter(item -> item.surface() == Surface.ISSUE || item.surface() == Surface.PULL);
        var answers = Stream.concat(steering.pending(OperatorCommand.HELP).stream(), unread)
                .flatMap(item -> hint(view, item.comment().body()).or(() -> continueAtALimit(view, item)).stream()
                        .map(text -> PostComment.plain(
                                steering.place(item),
                                ":information_source: " + text,
                                Steering.hintReceipt(item.comment()))));
        return Stream.concat(answers, unknownProfiles(view))
                .filter(hint -> view.said(hint.on(), hint.receipt()).isEmpty())
                .findFirst();
    }

    private static Optional<String> hint(View view, String body) {
        if (OperatorCommand.HELP.in(body).isPresent()) {
            return Optional.of(help(view));
        }
        var authorize = OperatorCommand.AUTHORIZE_OVERSIZED;
        if (authorize.in(body).isPresent() && !authorize.bare(body)) {
            return Optional.of("That command counts only as a comment of its own, with nothing else in it: `"
                    + authorize.example() + "`");
        }
        return OperatorCommand.nearMiss(body)
                .or(() -> onlyWayOut(view).filter(command -> command.buriedIn(body)))
                .map(meant -> meant == OperatorCommand.HELP
                        ? "I don't know that command. " + help(view)
                        : "I did not take that as a command. If you meant one, spell it exactly and put it on a line of its own, like this: `"
                                + meant.example() + "`")
                .or(() -> Optional.of(body)
                        .filter(OperatorCommand::unknownIn)
                        .map(any ->
                                "That is no command that I know, so I take it as words for the agents. " + help(view)));
    }

    /** Only a grant ends these two waits, and a continue would otherwise meet silence. */
    private static Optional<String> continueAtALimit(View view, Input.Item item) {
        return onlyWayOut(view)
                .filter(command -> command == OperatorCommand.ADD_AGENT_RUNS || command == OperatorCommand.ADD_BUDGET)
                .filter(command -> item.surface() == Surface.ISSUE
                        && OperatorCommand.CONTINUE.bare(item.comment().body()))
                .filter(command -> {
                    var conversation = new Conversation(view);
                    var since = conversation.sinceOurLastComment(conversation.unread());
                    return since.items().contains(item) && since.with(command).isEmpty();
                })
                .map(command ->
                        "This issue has reached a limit, which `continue` does not raise. To allow more, reply `"
                                + command.example() + "`.");
    }

    private static String help(View view) {
        return "You can type these here now, each on a line of its own:\n\n"
                + StatusText.offers(Standings.of(view, Wait.NONE));
    }

    private static Stream<PostComment> unknownProfiles(View view) {
        var profiles = new Profiles(view);
        return profiles.unknown().stream()
                .map(name -> PostComment.plain(
                        view.number(),
                        ":information_source: No agent profile is called %s, so that label changes nothing. These labels pick one: %s."
                                .formatted(
                                        view.quoting().code(name),
                                        profiles.known().keySet().stream()
                                                .map(known -> "`agent:" + known + "`")
                                                .collect(joining(", "))),
                        Markers.receipt("profile " + name)));
    }

    /** Under any other park, words around a command reach an agent and need no hint. */
    private static Optional<OperatorCommand> onlyWayOut(View view) {
        if (Steering.stopped(view)) {
            return Optional.of(OperatorCommand.CONTINUE);
        }
        return Parking.of(view).park().flatMap(park -> switch (park) {
            case RETRY_CAP, REVIEWER_USAGE_LIMIT -> Optional.of(OperatorCommand.CONTINUE);
            case AGENT_RUN_LIMIT -> Optional.of(OperatorCommand.ADD_AGENT_RUNS);
            case COST_LIMIT -> Optional.of(OperatorCommand.ADD_BUDGET);
            case REVIEW_CAP -> Optional.of(OperatorCommand.ADD_REVIEW_ROUNDS);
            default -> Optional.empty();
        });
    }
}
