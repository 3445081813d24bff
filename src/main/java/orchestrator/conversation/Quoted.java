package orchestrator.conversation;

import java.util.List;
import java.util.Map;
import orchestrator.state.Change;
import org.jspecify.annotations.Nullable;

/**
 * What a prompt showed its agent, and so what counts as read once a run has had that prompt.
 *
 * @param upTo the highest id quoted from each surface
 * @param ids every id quoted from each surface; null in a run that an earlier release spooled
 * @param requirements their hash when the prompt was made; empty when it did not show them
 */
public record Quoted(Map<Surface, Long> upTo, @Nullable Map<Surface, List<Long>> ids, String requirements) {
    public static final Quoted NOTHING = ofRequirements("");

    /** For a prompt that shows the issue and answers no comment. */
    public static Quoted ofRequirements(String hash) {
        return new Quoted(Map.of(), Map.of(), hash);
    }

    /** The same comments, for a step that reads them and shows no agent the issue. */
    public Quoted commentsOnly() {
        return new Quoted(upTo, ids, "");
    }

    public Change markedRead() {
        return Change.all(
                ReadState.pullWatermarkSetApart().onlyIf(upTo.containsKey(Surface.PULL)),
                ids == null
                        ? Change.NONE
                        : Change.each(ids.entrySet(), quoted -> ReadIds.with(quoted.getKey(), quoted.getValue())),
                Change.each(upTo.entrySet(), quoted -> ReadState.read(quoted.getKey(), quoted.getValue())),
                ReadState.seen(requirements).onlyIf(!requirements.isEmpty()));
    }
}
