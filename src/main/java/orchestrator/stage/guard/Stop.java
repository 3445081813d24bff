package orchestrator.stage.guard;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Steering;
import orchestrator.engine.Journal;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.CutShort;
import orchestrator.stage.Guard;
import orchestrator.state.Label;

/** Keeps an issue still from `/orchestrator stop` until `/orchestrator continue`. Its park, if it has one, stays as it is. */
public final class Stop implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (!view.hasPinnedComment() || !view.issue().open() || view.label().isEmpty()) {
            return rest.apply(view);
        }
        if (view.wears(Label.DONE, Label.REJECTED)) {
            return afterAClose(view).orElseGet(() -> rest.apply(view));
        }
        var steering = new Steering(view);
        return steering.pending(OperatorCommand.STOP)
                .map(command -> stop(steering, command))
                .orElseGet(
                        () -> Steering.stopped(view) ? awaitContinue(view, steering.sinceTheStop()) : rest.apply(view));
    }

    private static Step stop(Steering steering, Input.Item command) {
        return Step.of(Steering.stoppedBy(command), Journal.noted("Stopped on request."))
                .then(new PostComment(
                        steering.place(command),
                        ":pause_button: Stopped, and the work so far is kept. Reply `/orchestrator continue` to go on, with any guidance"
                                + " before it or beside it, or `/orchestrator restart` to begin again."))
                .continueNow();
    }

    private static Step awaitContinue(View view, Input since) {
        if (!since.hasContinue() && since.with(OperatorCommand.START).isEmpty()) {
            return Step.none();
        }
        var unread = new Conversation(view).unread();
        boolean guided = since.words().stream().anyMatch(unread.items()::contains);
        return Step.of(
                        Steering.goingOn(),
                        Journal.noted("Went on."),
                        CutShort.leftToTheStage().onlyIf(guided),
                        // Under a park the command is also an answer to that.
                        unread.leadingControls().markedRead().onlyIf(!view.parked()))
                .continueNow();
    }

    /** Closing an issue stops it too. Once it is open again, a continue takes it back to the stage that it was in. */
    private static Optional<Step> afterAClose(View view) {
        var conversation = new Conversation(view);
        var input = conversation.unread();
        if (!view.wears(Label.REJECTED)
                || !conversation.sinceOurLastComment(input).hasContinue()
                || view.findPull().filter(pull -> !pull.open()).isPresent()) {
            return Optional.empty();
        }
        return view.stagesWeApplied().stream()
                .filter(label -> !label.ended())
                .reduce((earlier, later) -> later)
                .filter(Label::building)
                .map(label -> Step.of(MoveLabel.of(view, label))
                        .onceLanded(
                                input.leadingControls().markedRead(),
                                Steering.goingOn(),
                                Journal.noted("Reopened, and went on."))
                        .continueNow());
    }
}
