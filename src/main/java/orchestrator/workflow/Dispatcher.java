package orchestrator.workflow;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Parks;
import orchestrator.conversation.ReviewBots;
import orchestrator.delivery.Answering;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.Run;
import orchestrator.stage.Guard;
import orchestrator.stage.Stage;
import orchestrator.state.Change;
import orchestrator.state.Label;

/**
 * Asks the guards in order, then the stage that the label names.
 *
 * @param endings guards that outrank even a finished run
 * @param guards those that are never asked between a run and its result
 * @param opening a guard that is asked only for a pass's first step, so that it can't keep work under way from ending
 * @param last one that is asked right before the stage, once any park has been lifted
 * @param pickup the stage of an issue with no workflow label
 */
public record Dispatcher(
        List<Guard> endings, List<Guard> guards, Guard opening, Guard last, Stage pickup, Map<Label, Stage> stages) {
    Step decide(View view, Optional<Run> finished, boolean firstStep) {
        var stage = view.label()
                .map(label -> Optional.ofNullable(stages.get(label)))
                .orElse(Optional.of(pickup));
        return ask(
                endings,
                view,
                open -> finished.flatMap(run -> stage.map(present -> judge(present, run, open)))
                        .orElseGet(() -> ask(
                                guards,
                                open,
                                cleared -> stage.map(present -> work(present, cleared, firstStep))
                                        .orElse(Step.none()))));
    }

    Step whilePaused(View view) {
        return Step.of(endings.stream().map(guard -> guard.whilePaused(view)));
    }

    /** Answers go out first, since a refused push or a park would drop whatever came after it. */
    private static Step judge(Stage stage, Run run, View view) {
        return new Answering(view)
                .after(run)
                .then(view.after(new ReviewBots(view).counted(run.launch().quoted()), next -> stage.after(run, next)));
    }

    private Step work(Stage stage, View view, boolean firstStep) {
        boolean hasRequirements = view.label()
                .filter(label -> label.planning() || label.building())
                .isPresent();
        return view.after(
                hasRequirements ? new Conversation(view).upToDate() : Change.NONE,
                read -> new Parks(read)
                        .liftFor(lifted -> ask(
                                firstStep && !view.occasion().resumed() ? List.of(opening, last) : List.of(last),
                                lifted,
                                stage::next)));
    }

    private static Step ask(List<Guard> guards, View view, Function<View, Step> last) {
        return guards.isEmpty()
                ? last.apply(view)
                : guards.get(0).check(view, next -> ask(guards.subList(1, guards.size()), next, last));
    }
}
