package orchestrator.run;

import orchestrator.agent.Descriptor;
import orchestrator.agent.Ending;
import orchestrator.conversation.Quoted;
import orchestrator.engine.Step;
import org.jspecify.annotations.Nullable;

/**
 * A run that a stage asks for.
 *
 * @param resumePrompt for the seat's session; null when the run must start a new one
 * @param freshPrompt for a new session, which is also the fallback when the old one is gone
 * @param quoted what the run settles, if it gets as far as reading its prompt
 * @param budgeted whether it counts against the daily retry budget
 * @param secondTry whether it repeats a run, or mends its slip
 * @param headBefore where the first try began, if that committed: its commits count as this run's
 * @param carriesOn what it takes over from a run that was cut short, or from its first try
 */
public record Launch(
        Task task,
        @Nullable String resumePrompt,
        String freshPrompt,
        Quoted quoted,
        boolean budgeted,
        boolean secondTry,
        @Nullable String headBefore,
        @Nullable Earlier carriesOn)
        implements Step.Job {
    /** What that run was begun on. */
    public record Earlier(String requirements, String builtOn) {}

    public static Launch fresh(Task task, String prompt, Quoted quoted) {
        return new Launch(task, null, prompt, quoted, false, false, null, null);
    }

    public static Launch resume(Task task, String resumePrompt, String freshPrompt, Quoted quoted) {
        return new Launch(task, resumePrompt, freshPrompt, quoted, false, false, null, null);
    }

    public Launch onDailyBudget() {
        return new Launch(task, resumePrompt, freshPrompt, quoted, true, secondTry, headBefore, carriesOn);
    }

    /** For a second try whose first has been counted. */
    Launch offDailyBudget() {
        return new Launch(task, resumePrompt, freshPrompt, quoted, false, secondTry, headBefore, carriesOn);
    }

    Launch again(Run firstTry, @Nullable String prompt) {
        return following(firstTry, prompt, true);
    }

    /** The prompt is given again, since the session may not have got as far as storing it. */
    Launch carryingOn(Run cut) {
        boolean sessionEnded =
                cut.ended(Ending.OUT_OF_QUOTA) && Descriptor.of(cut.spec()).has(Descriptor.Quirk.QUOTA_ENDS_SESSION);
        var prompt = cut.resumed() == null ? freshPrompt : resumePrompt;
        // A reviewer's last session may be that of an earlier round.
        boolean resumable = !sessionEnded && (cut.outcome().session() != null || cut.resumed() != null);
        return following(cut, resumable ? prompt : null, secondTry);
    }

    private Launch following(Run earlier, @Nullable String prompt, boolean second) {
        // The decomposer's checkout is made anew.
        boolean commitsStay = earlier.committed() && task != Task.DECOMPOSE;
        return new Launch(
                task,
                prompt,
                freshPrompt,
                quoted,
                budgeted,
                second,
                commitsStay ? earlier.headBefore() : null,
                new Earlier(earlier.requirements(), earlier.builtOn()));
    }

    /** Whether it goes on with another run's work, so that its session is not replaced now. */
    boolean followsOn() {
        return secondTry || carriesOn != null;
    }
}
