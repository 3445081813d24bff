package orchestrator.run;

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
 * @param secondTry whether it repeats a run that failed for a reason that is worth one more
 * @param headBefore where the first try began, if that committed: its commits count as this run's
 */
public record Launch(
        Task task,
        @Nullable String resumePrompt,
        String freshPrompt,
        Quoted quoted,
        boolean budgeted,
        boolean secondTry,
        @Nullable String headBefore)
        implements Step.Job {
    public static Launch fresh(Task task, String prompt, Quoted quoted) {
        return new Launch(task, null, prompt, quoted, false, false, null);
    }

    public static Launch resume(Task task, String resumePrompt, String freshPrompt, Quoted quoted) {
        return new Launch(task, resumePrompt, freshPrompt, quoted, false, false, null);
    }

    public Launch onDailyBudget() {
        return new Launch(task, resumePrompt, freshPrompt, quoted, true, secondTry, headBefore);
    }

    Launch again(Run firstTry, @Nullable String prompt) {
        return new Launch(
                task, prompt, freshPrompt, quoted, budgeted, true, firstTry.committed() ? firstTry.headBefore() : null);
    }
}
