package orchestrator.stage.guard;

import java.util.function.Function;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Park;

/** Leaves a pull request alone while a person has it aimed at another branch: a rebase would drag our base into it. */
public final class Retargeted implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (view.label().filter(Label::published).isEmpty()) {
            return rest.apply(view);
        }
        var base = view.target().baseBranch();
        return view.openPull()
                .filter(pull -> !pull.base().equals(base))
                .map(
                        pull -> Step.of(Parking.displacedBy(Park.BASE_CHANGED))
                                .then(
                                        Step.parkOnce(
                                                Park.BASE_CHANGED,
                                                "#%d now targets %s, and I work only against `%s`, so I will not rebase, review or change it."
                                                        .formatted(
                                                                pull.number(),
                                                                view.quoting().code(pull.base()),
                                                                base),
                                                "Change its base back and I will carry on, or finish it yourself. If the branch was renamed, put the new name in `REPOS`.")))
                .orElseGet(() -> view.after(Parking.displacedOneBack().onlyIf(view.parked(Park.BASE_CHANGED)), rest));
    }
}
