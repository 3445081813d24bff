package orchestrator.workflow;

/** What happens to an issue that wears one label. A stage only decides; it is always safe to ask it twice. */
public interface Stage {
    /** The next step, given the issue as it is now. */
    Step next(Pass pass);

    /** What follows from a run that this stage launched, whether it ended just now or before a crash. */
    default Step after(Run run, Pass pass) {
        return next(pass);
    }
}
