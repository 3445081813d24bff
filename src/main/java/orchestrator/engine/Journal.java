package orchestrator.engine;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/**
 * The steps of an issue so far, which its status shows. Nothing is decided on them, so they are the first to go when
 * the pinned comment is short of room.
 *
 * @param steps one line each, oldest first
 * @param plan what the decomposer found out, where no comment holds it
 */
public record Journal(List<String> steps, Optional<String> plan) {
    private static final Key<List<String>> STEPS =
            Key.list(PinnedState.DISPENSABLE + "steps", String.class).removable();
    private static final Key<String> PLAN =
            Key.of(PinnedState.DISPENSABLE + "plan", String.class).removable();
    private static final int KEPT_STEPS = 30;
    private static final int MAX_LINE = 300;
    private static final int MAX_PLAN = 4000;

    public static Journal of(HasState holder) {
        return new Journal(holder.state().list(STEPS), holder.state().get(PLAN));
    }

    /** Notes a step that needs nobody. Its comment is posted only for those who want one for each step. */
    public static Step progress(View view, String line, Step comment) {
        return (view.setting(Setting.PROGRESS_COMMENTS) ? comment : Step.none()).note(line);
    }

    /** Keeps the decomposer's notes for people and prompts. Long ones are a record, and get a comment of their own. */
    public static Step planned(View view, String line, String notes) {
        return view.setting(Setting.PROGRESS_COMMENTS) || Text.length(notes) > MAX_PLAN
                ? Step.of(planDropped()).say(notes).note(line)
                : Step.of(PLAN.set(notes)).note(line);
    }

    public static Change planDropped() {
        return PLAN.clear();
    }

    /** A step that is tried again is noted once. */
    public static Change noted(String text) {
        var line = Text.head(text.replaceAll("\\s+", " "), MAX_LINE);
        return Change.given(state -> {
            var steps = state.list(STEPS);
            return STEPS.set(Lists.last(
                            Stream.concat(steps.stream(), Stream.of(line)).toList(), KEPT_STEPS))
                    .onlyIf(!Lists.last(steps, 1).contains(line));
        });
    }
}
