package orchestrator.run;

import orchestrator.engine.Step;

/**
 * A fault in a run's result that its agent can mend. A stage adds it to the step that deals with the fault, and that step
 * is taken only if the agent has had its {@link SecondTry} or can't be given one.
 *
 * @param wrong what the agent is told
 */
public record Slip(String wrong) implements Step.Job {
    public static Step of(String wrong) {
        return Step.start(new Slip(wrong));
    }
}
