package orchestrator.run;

import java.util.function.Function;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.state.Park;

/**
 * A run of VERIFY_COMMANDS that a stage asks for. Nothing is committed before it, and the issue is read again after it.
 *
 * @param then decides the rest of the step
 */
public record Verification(Function<Result, Step> then) implements Step.Job {
    /** What came of the commands. */
    public sealed interface Result {
        record Passed() implements Result {}

        record Failed(Park park, String notice) implements Result {}
    }

    public static Step of(Function<Result, Step> then) {
        return Step.start(new Verification(then));
    }

    /** The step, with its verification, if it asks for one, replaced by what follows from it. */
    public static Step carriedOut(Pass pass, Step step) {
        return step.job(Verification.class)
                .map(job -> step.withoutJob().then(job.then.apply(new Commands(pass).verify())))
                .orElse(step);
    }
}
