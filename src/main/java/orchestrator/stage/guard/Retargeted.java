package orchestrator.stage.guard;

import java.util.Optional;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** Leaves a pull request alone while a person has it aimed at another branch: a rebase would drag our base into it. */
public final class Retargeted implements Guard {
    /** The park that stood before, which comes back afterwards. */
    private static final Key<Keys.DisplacedPark> DISPLACED =
            Key.of("base_changed_displaced", Keys.DisplacedPark.class).removable();

    @Override
    public Optional<Step> check(Pass pass) {
        if (pass.label().filter(Label::published).isEmpty()) {
            return Optional.empty();
        }
        var state = pass.state();
        var base = pass.project().target().baseBranch();
        var elsewhere =
                pass.findPull().filter(pull -> pull.open() && !pull.base().equals(base));
        if (elsewhere.isEmpty()) {
            if (state.parked(Park.BASE_CHANGED)) {
                state.get(DISPLACED).ifPresentOrElse(earlier -> earlier.restore(state), state::unpark);
                state.clear(DISPLACED);
            }
            return Optional.empty();
        }
        if (!state.parked(Park.BASE_CHANGED)) {
            state.set(DISPLACED, Keys.DisplacedPark.of(state));
        }
        return Optional.of(
                pass.parks()
                        .parkOnce(
                                Park.BASE_CHANGED,
                                "#%d now targets %s, and I work only against `%s`, so I will not rebase, review or change it."
                                        .formatted(
                                                elsewhere.get().number(),
                                                pass.quoting()
                                                        .code(elsewhere.get().base()),
                                                base),
                                "Change its base back and I will carry on, or finish it yourself. If the branch was renamed, put the new name in `REPOS`."));
    }
}
