package orchestrator.event;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent was asked, did and answered, redacted and cut to size. It comes just before the run's exit, and only
 * when trajectories or skills are tracked.
 *
 * @param turns the tokens of each of the model's messages, by turn
 * @param omitted the steps that did not fit
 * @param items codex's items, each with what became of it
 * @param truncated whether a step, a turn or an item did not fit
 */
public record Transcript(
        String prompt,
        String systemPrompt,
        List<String> tools,
        List<Move> steps,
        @Nullable Gap omitted,
        Map<Integer, Usage.Part> turns,
        List<SourceItem> items,
        Map<String, Integer> itemCounts,
        boolean truncated,
        String output,
        Skills skills)
        implements Event {

    /** What a step is. */
    public enum MoveKind {
        TOOL_CALL,
        TOOL_RESULT,
        ASSISTANT_MESSAGE,
        USER_MESSAGE,
        UNSUPPORTED_ITEM;

        /** What a step of this kind is called, given its tool's name. */
        public String label(@Nullable String name) {
            return switch (this) {
                case ASSISTANT_MESSAGE -> "Agent";
                case USER_MESSAGE -> "User";
                case TOOL_RESULT -> "Result";
                case TOOL_CALL, UNSUPPORTED_ITEM -> requireNonNullElse(name, "Tool");
            };
        }
    }

    /** One step of the run. */
    public record Move(
            MoveKind kind,
            @Nullable String name,
            @Nullable String toolId,
            @Nullable String content,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Integer turn) {}

    /** So many steps are missing after the first few. */
    public record Gap(int after, int count) {}

    /** Whether an item became steps, and if not, why. */
    public enum Disposition {
        STORED,
        UNSUPPORTED,
        EXCLUDED,
        EMPTY
    }

    public record SourceItem(String itemId, String itemType, Disposition disposition) {}

    /**
     * The skills that a run met, by name.
     *
     * @param loads how often each was loaded, in the order of first use
     * @param confirmed whether the CLI said so itself
     * @param mentions how often a command named one without reading it
     */
    public record Skills(
            Map<String, Integer> loads,
            boolean confirmed,
            Map<String, Integer> mentions,
            List<String> available,
            Map<String, String> levels) {
        public static final Skills NONE = new Skills(Map.of(), false, Map.of(), List.of(), Map.of());
    }
}
