package orchestrator.stage;

import java.util.function.Function;
import orchestrator.engine.Step;
import orchestrator.engine.View;

/** Something that is asked before any stage, and may take the step in its place. */
public interface Guard {
    /** Its own step, or else that of the rest: the guards after it, and the stage. */
    Step check(View view, Function<View, Step> rest);

    /** What must be recorded even on an issue that a person has paused. */
    default Step whilePaused(View view) {
        return Step.none();
    }
}
