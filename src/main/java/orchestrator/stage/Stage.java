package orchestrator.stage;

import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.Run;

/** What happens to an issue that wears one label. A stage only decides; it is always safe to ask it twice. */
public interface Stage {
    /** The next step, given the issue as it is now. */
    Step next(View view);

    /** What follows from a run that this stage launched, whether it ended just now or before a crash. */
    default Step after(Run run, View view) {
        return next(view);
    }
}
