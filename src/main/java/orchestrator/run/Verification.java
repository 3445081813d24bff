package orchestrator.run;

import java.util.List;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.reply.Ran;
import orchestrator.state.Park;

/**
 * A run of VERIFY_COMMANDS that a stage asks for. Nothing is committed before it, and the issue is read again after it.
 *
 * @param then decides the rest of the step
 */
public record Verification(Function<Result, Step> then) implements Step.Job {
    /** What came of the commands. */
    public sealed interface Result {
        /** With no commands configured the list is empty: the approval passes, but this is no evidence. */
        record Passed(List<Ran> commands) implements Result {}

        record Failed(Park park, String notice) implements Result {}
    }

    public static Step of(View view, Function<Result, Step> then) {
        return view.setting(Setting.VERIFY_COMMANDS).isEmpty()
                ? then.apply(new Result.Passed(List.of()))
                : Step.start(new Verification(then));
    }

    /** The step, with its verification, if it asks for one, replaced by what follows from it. */
    public static Step carriedOut(Pass pass, Step step) {
        return step.job(Verification.class)
                .map(job -> step.withoutJob().then(job.then.apply(new Commands(pass).verify())))
                .orElse(step);
    }
}
