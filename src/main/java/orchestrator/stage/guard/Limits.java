package orchestrator.stage.guard;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.event.Event;
import orchestrator.github.Comment;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.workflow.Budgets;
import orchestrator.workflow.Commands;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Ledger;
import orchestrator.workflow.Meter;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.OperatorCommand;
import orchestrator.workflow.conversation.Surface;
import orchestrator.workflow.effect.PostComment;

/** Holds an issue whose next run could not start, until a command buys more or asks for another try. */
public final class Limits implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        var state = pass.state();
        if (!pass.issue().open()
                || pass.label().map(Label::ended).orElse(true)
                || (state.has(Keys.PLAN_PATH) && pass.wears(Label.DISCUSSION))) {
            return Optional.empty();
        }
        return owedNotice(pass)
                .or(() -> state.park().flatMap(park -> switch (park) {
                    case RETRY_CAP -> Optional.of(retries(pass));
                    case AGENT_RUN_LIMIT -> Optional.of(runs(pass));
                    case COST_LIMIT -> Optional.of(money(pass));
                    case SETUP_FAILED -> Optional.of(setup(pass));
                    default -> Optional.empty();
                }));
    }

    /** The original daemon pins these notices before it posts them, and may have been stopped in between. */
    private static Optional<Step> owedNotice(Pass pass) {
        var state = pass.state();
        boolean retries = state.parked(Park.RETRY_CAP);
        var owed = retries
                ? state.get(Keys.RETRY_CAP_NOTICE)
                : state.get(Keys.RUN_LIMIT_NOTICE)
                        .map(Keys.OwedNotice::message)
                        .filter(text -> state.parked(Park.AGENT_RUN_LIMIT));
        state.clear(Keys.RETRY_CAP_NOTICE, Keys.RUN_LIMIT_NOTICE);
        return owed.map(text -> {
            var purpose = retries ? PostComment.Purpose.BARRIER : PostComment.Purpose.NOTICE;
            var said = pass.thread(pass.number()).stream()
                    .filter(comment -> comment.id() > state.mark(Keys.ISSUE_READ)
                            && pass.project().github().wrote(comment.author())
                            && comment.body().contains(text)
                            && !PinnedCodec.isPinned(comment.body()))
                    .findFirst();
            said.filter(notice -> retries).ifPresent(notice -> state.raise(Keys.ISSUE_READ, notice.id()));
            var phase = said.isPresent() ? Event.Phase.RECONCILED : Event.Phase.DELIVERED;
            return (said.isPresent() ? Step.none() : Step.none().then(new PostComment(pass.number(), text, purpose)))
                    .emit(retries ? new Event.RetryCap(phase) : new Event.AgentRunLimit(phase))
                    .again();
        });
    }

    private static Step setup(Pass pass) {
        var state = pass.state();
        long before = state.mark(Commands.SETUP_FAILED_AFTER);
        var input = pass.conversation().replies();
        var since = new Input(
                input.items().stream()
                        .filter(item -> item.surface() != Surface.ISSUE
                                || item.comment().id() > before)
                        .toList(),
                "");
        if (!since.hasWords() && !since.hasContinue()) {
            return Step.none();
        }
        state.clear(Commands.SETUP_FAILED_AFTER);
        release(state);
        if (!state.parked()) {
            input.leadingControls().markRead(state);
        }
        return Step.none().again();
    }

    private static Step retries(Pass pass) {
        var input = pass.conversation().replies();
        if (!input.hasContinue()) {
            return Step.none().emit(new Event.RetryCap(Event.Phase.STANDING));
        }
        // The words beside the command reach the new session in its prompt.
        pass.conversation().unread(Surface.ISSUE).quoted().commentsOnly().markRead(pass.state());
        input.leadingControls().markRead(pass.state());
        new Budgets(pass).grantRetry();
        pass.state().unpark();
        (pass.wears(Label.IMPLEMENTING) ? Seat.DEVELOPER : Seat.DECOMPOSER).dropSession(pass);
        return Step.none().emit(new Event.RetryCap(Event.Phase.CONTINUED)).again();
    }

    private static Step runs(Pass pass) {
        var request = request(pass, OperatorCommand.ADD_AGENT_RUNS);
        if (request.isEmpty()) {
            return Step.none().emit(new Event.AgentRunLimit(Event.Phase.STANDING));
        }
        var asked = request.get();
        int runs = OperatorCommand.runs(asked.argument).orElse(0);
        if (runs == 0) {
            return asked.refuse("a whole number from 1 to " + OperatorCommand.MOST_RUNS)
                    .emit(new Event.AgentRunLimit(Event.Phase.REFUSED));
        }
        var ledger = new Ledger(pass);
        pass.state().set(Keys.RUN_ALLOWANCE, ledger.used() + runs);
        return asked.grant("Granted %d more agent runs; this issue may now use %d in all."
                        .formatted(runs, ledger.allowance()))
                .emit(new Event.AgentRunLimit(Event.Phase.GRANTED))
                .emit(ledger.event(Event.Phase.EXTENDED, null));
    }

    private static Step money(Pass pass) {
        var budgets = new Budgets(pass);
        if (budgets.spentAllowance().isEmpty()) {
            // The operator has raised the cap itself.
            release(pass.state());
            return Step.none().again();
        }
        return request(pass, OperatorCommand.ADD_BUDGET)
                .map(asked -> {
                    var amount = Pattern.compile("(?i)\\$? ?(\\d{1,6}(?:\\.\\d{1,2})?|\\.\\d{1,2}) ?(?:usd|\\$)?")
                            .matcher(asked.argument);
                    double dollars = amount.matches() ? Double.parseDouble(amount.group(1)) : 0;
                    if (dollars == 0) {
                        return asked.refuse("an amount of dollars above 0");
                    }
                    pass.state().set(Keys.COST_ALLOWANCE, budgets.spent() + dollars);
                    return asked.grant("Granted %s more; this issue may now cost %s in all."
                            .formatted(Meter.dollars(dollars), Meter.dollars(budgets.spent() + dollars)));
                })
                .orElse(Step.none());
    }

    /** The last unread comment with the command, unless it has had its answer. */
    private static Optional<Grant> request(Pass pass, OperatorCommand command) {
        return pass.conversation().replies().with(command).stream()
                .reduce((earlier, later) -> later)
                .map(comment -> new Grant(
                        pass, command, comment, command.in(comment.body()).orElseThrow()))
                .filter(asked -> Stream.of("granted", "refused")
                        .allMatch(answer ->
                                pass.said(pass.number(), asked.receipt(answer)).isEmpty()));
    }

    private static void release(PinnedState state) {
        state.get(Keys.DISPLACED_PARK).ifPresentOrElse(displaced -> displaced.restore(state), state::unpark);
        state.clear(Keys.DISPLACED_PARK);
    }

    /** A person's request for more of a budget. */
    private record Grant(Pass pass, OperatorCommand command, Comment comment, String argument) {
        String receipt(String answer) {
            return Markers.of(
                    "%s-%s:issue=%d:comment=%d".formatted(command.word(), answer, pass.number(), comment.id()));
        }

        Step refuse(String allowed) {
            return answer(
                    ":warning: `%s` takes %s, for example `%s`.".formatted(command.word(), allowed, command.example()),
                    "refused");
        }

        /** What people said to the park that comes back stays unread, for the run that it was meant to start. */
        Step grant(String text) {
            var state = pass.state();
            var input = pass.conversation().replies();
            release(state);
            (state.parked() ? input.leading(item -> command.bare(item.comment().body())) : input.leadingControls())
                    .markRead(state);
            return answer(":heavy_plus_sign: " + text, "granted").again();
        }

        private Step answer(String text, String kind) {
            return Step.none().then(new PostComment(pass.number(), text, receipt(kind), PostComment.Purpose.NOTICE));
        }
    }
}
