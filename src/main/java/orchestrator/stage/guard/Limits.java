package orchestrator.stage.guard;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.analytics.Dollars;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Surface;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.github.Comment;
import orchestrator.run.FreshStarts;
import orchestrator.run.Ledger;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.run.Spending;
import orchestrator.run.Standstill;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Markers;

/** Keeps an issue waiting whose next run could not start, until a command buys more or asks for another try. */
public final class Limits implements Guard {
    private static final Pattern DOLLARS =
            Pattern.compile("(?i)\\$? ?(\\d{1,6}(?:\\.\\d{1,2})?|\\.\\d{1,2}) ?(?:usd|\\$)?");

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (!view.parked()
                || !view.issue().open()
                || view.label().map(Label::ended).orElse(true)
                || (DiscussionState.of(view).planPublished() && view.wears(Label.DISCUSSION))) {
            return rest.apply(view);
        }
        return switch (Parking.of(view).park().orElseThrow()) {
            case RETRY_CAP -> freshStarts(view);
            case AGENT_RUN_LIMIT -> runs(view);
            case COST_LIMIT -> money(view);
            case SETUP_FAILED, AGENT_KILLED -> standstill(view);
            default -> rest.apply(view);
        };
    }

    private static Step standstill(View view) {
        var input = unread(view);
        var since = new Input(
                input.items().stream()
                        .filter(item -> item.surface() != Surface.ISSUE
                                || item.comment().id() > Standstill.of(view).after())
                        .toList(),
                "");
        return !since.hasWords() && !since.hasContinue()
                ? Step.none()
                : view.after(
                        Standstill.forgotten().and(Parking.displacedOneBack()),
                        next -> Step.of(input.leadingControls().markedRead().onlyIf(!next.parked()))
                                .continueNow());
    }

    private static Step freshStarts(View view) {
        var input = unread(view);
        if (!input.hasContinue()) {
            return Step.none().emit(new Event.RetryCap(Event.Phase.STANDING));
        }
        // The words beside the command reach the new session in its prompt.
        return Step.of(
                        new Conversation(view)
                                .unread(Surface.ISSUE)
                                .quoted()
                                .commentsOnly()
                                .markedRead(),
                        input.leadingControls().markedRead(),
                        FreshStarts.oneMore(view.now()),
                        Parking.lifted(),
                        Session.dropped(view.wears(Label.IMPLEMENTING) ? Seat.DEVELOPER : Seat.DECOMPOSER))
                .emit(new Event.RetryCap(Event.Phase.CONTINUED))
                .continueNow();
    }

    private static Step runs(View view) {
        var request = request(view, OperatorCommand.ADD_AGENT_RUNS);
        if (request.isEmpty()) {
            return Step.none().emit(new Event.AgentRunLimit(Event.Phase.STANDING));
        }
        var asked = request.get();
        int runs = OperatorCommand.runs(asked.argument()).orElse(0);
        if (runs == 0) {
            return asked.refuse("a whole number from 1 to " + OperatorCommand.MOST_RUNS)
                    .emit(new Event.AgentRunLimit(Event.Phase.REFUSED));
        }
        int allowance = Ledger.of(view).used() + runs;
        return asked.grant("Granted %d more agent runs; this issue may now use %d in all.".formatted(runs, allowance))
                .with(Ledger.allowing(allowance))
                .emit(new Event.AgentRunLimit(Event.Phase.GRANTED))
                .emit(Ledger.event(view.with(Ledger.allowing(allowance)), Event.Phase.EXTENDED, null));
    }

    private static Step money(View view) {
        var spending = Spending.of(view);
        if (spending.reachedCap(view).isEmpty()) {
            // The operator has raised the cap itself.
            return Step.of(Parking.displacedOneBack()).continueNow();
        }
        return request(view, OperatorCommand.ADD_BUDGET)
                .map(asked -> {
                    var amount = DOLLARS.matcher(asked.argument());
                    double dollars = amount.matches() ? Double.parseDouble(amount.group(1)) : 0;
                    double allowance = spending.usd() + dollars;
                    return dollars == 0
                            ? asked.refuse("an amount of dollars above 0")
                            : asked.grant("Granted %s more; this issue may now cost %s in all."
                                            .formatted(Dollars.shown(dollars), Dollars.shown(allowance)))
                                    .with(Spending.allowing(allowance));
                })
                .orElse(Step.none());
    }

    /** The last unread comment with the command, unless it has had its answer. */
    private static Optional<Grant> request(View view, OperatorCommand command) {
        return unread(view).with(command).stream()
                .reduce((earlier, later) -> later)
                .map(comment -> new Grant(view, command, comment))
                .filter(asked -> Stream.of("granted", "refused")
                        .allMatch(answer ->
                                view.said(view.number(), asked.receipt(answer)).isEmpty()));
    }

    private static Input unread(View view) {
        return new Conversation(view).replies();
    }

    /** A person's request for more of a budget. */
    private record Grant(View view, OperatorCommand command, Comment comment) {
        String argument() {
            return command.in(comment.body()).orElseThrow();
        }

        String receipt(String answer) {
            return Markers.of(
                    "%s-%s:issue=%d:comment=%d".formatted(command.word(), answer, view.number(), comment.id()));
        }

        Step refuse(String allowed) {
            return answer(
                    ":warning: `%s` takes %s, for example `%s`.".formatted(command.word(), allowed, command.example()),
                    "refused");
        }

        /** What people said to the park that comes back stays unread, for the run that it was meant to start. */
        Step grant(String text) {
            var input = unread(view);
            var read = view.with(Parking.displacedOneBack()).parked()
                    ? input.leading(item -> command.bare(item.comment().body()))
                    : input.leadingControls();
            return answer(":heavy_plus_sign: " + text, "granted")
                    .with(Parking.displacedOneBack(), read.markedRead())
                    .continueNow();
        }

        private Step answer(String text, String kind) {
            return Step.of(new PostComment(view.number(), text, receipt(kind), PostComment.Purpose.NOTICE));
        }
    }
}
