package orchestrator.workflow.conversation;

import java.util.List;
import java.util.Map;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import org.jspecify.annotations.Nullable;

/**
 * What a prompt showed its agent, and so what a run that read it settles.
 *
 * @param upTo the highest id quoted from each surface
 * @param ids every id quoted from each surface; null in a run that an earlier release spooled
 * @param requirements the hash of the reading that the prompt came from; empty when it settles none
 */
public record Quoted(Map<Surface, Long> upTo, @Nullable Map<Surface, List<Long>> ids, String requirements) {
    public static final Quoted NOTHING = new Quoted(Map.of(), "");

    public Quoted(Map<Surface, Long> upTo, String requirements) {
        this(upTo, Map.of(), requirements);
    }

    /** The same comments, for a step that reads them and shows no agent the issue. */
    public Quoted commentsOnly() {
        return new Quoted(upTo, ids, "");
    }

    public void markRead(PinnedState state) {
        if (upTo.containsKey(Surface.PULL)) {
            state.set(Conversation.ISSUE_READ_AS_FEEDBACK, Conversation.issueReadAsFeedback(state));
        }
        if (ids != null) {
            ids.forEach((surface, quoted) -> ReadIds.add(surface, quoted, state));
        }
        upTo.forEach((surface, id) -> state.raise(surface.watermark(), id));
        if (!requirements.isEmpty()) {
            state.set(Keys.REQUIREMENTS, requirements);
        }
    }
}
