package orchestrator.workflow;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.state.PinnedCodec;

/**
 * Asks the guards in order, then the stage that the label names.
 *
 * @param endings guards that outrank even a finished run
 * @param holds guards that are never asked between a run and its result
 * @param opening a guard that is asked only for a pass's first step, so that it can't keep work under way from ending
 * @param pickup the stage of an issue with no workflow label
 */
public record Dispatcher(
        List<Guard> endings, List<Guard> holds, Guard opening, Stage pickup, Map<Label, Stage> stages) {
    Step decide(Pass pass, boolean firstStep) {
        var stage = pass.label()
                .map(label -> Optional.ofNullable(stages.get(label)))
                .orElse(Optional.of(pickup));
        return ask(endings, pass)
                .or(() -> pass.finishedRun().flatMap(run -> stage.map(present -> present.after(run, pass))))
                .or(() -> ask(holds, pass))
                .or(() -> stage.map(present -> pass.parks().liftFor(() -> work(present, pass, firstStep))))
                .orElse(Step.none());
    }

    void whileHeld(Pass pass, Outbox outbox) {
        var before = PinnedCodec.render(pass.state());
        endings.forEach(guard -> guard.whileHeld(pass));
        if (!before.equals(PinnedCodec.render(pass.state()))) {
            outbox.commit(Step.none());
        }
    }

    private Step work(Stage stage, Pass pass, boolean firstStep) {
        return (firstStep && !pass.turn().resumed() ? opening.check(pass) : Optional.<Step>empty())
                .orElseGet(() -> stage.next(pass));
    }

    private static Optional<Step> ask(List<Guard> guards, Pass pass) {
        for (var guard : guards) {
            var step = guard.check(pass);
            if (step.isPresent()) {
                return step;
            }
        }
        return Optional.empty();
    }
}
