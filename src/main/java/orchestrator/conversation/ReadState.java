package orchestrator.conversation;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * How much of what people wrote has been dealt with.
 *
 * @param watermarks on each surface, comments up to this id have been read
 * @param issueAsFeedback how much of the issue the pull request's watermark covers
 * @param greeting our first comment
 * @param requirements the hash of those that an agent last saw
 * @param editUnanswered the developer has yet to finish with an edit
 * @param undelivered comments that went to a run which failed, perhaps before its agent saw them
 * @param issueUndelivered the same for the issue's own text
 * @param pullReplyWaits a reply on the pull request has lifted a park, and no agent has read its words yet
 */
public record ReadState(
        Map<Surface, Long> watermarks,
        long issueAsFeedback,
        Optional<Long> greeting,
        Optional<String> requirements,
        boolean editUnanswered,
        List<Long> undelivered,
        boolean issueUndelivered,
        boolean pullReplyWaits) {
    private static final Map<Surface, Key<Long>> WATERMARKS = Map.of(
            Surface.ISSUE,
            Key.of("last_action_comment_id", Long.class),
            Surface.PULL,
            Key.of("pr_last_comment_id", Long.class),
            Surface.INLINE,
            Key.of("pr_last_review_comment_id", Long.class),
            Surface.REVIEW,
            Key.of("pr_last_review_summary_id", Long.class));
    private static final Key<Long> ISSUE_AS_FEEDBACK = Key.of("issue_last_feedback_id", Long.class);
    private static final Key<Long> GREETING = Key.of("pickup_comment_id", Long.class);
    private static final Key<String> REQUIREMENTS = Key.of("user_content_hash", String.class);
    private static final Key<Boolean> EDIT_UNANSWERED = Key.of("requirements_drift_open", Boolean.class);
    private static final Key<List<Long>> UNDELIVERED =
            Key.list("undelivered_comment_ids", Long.class).removable();
    private static final Key<Boolean> ISSUE_UNDELIVERED =
            Key.of("undelivered_issue_text", Boolean.class).removable();
    private static final Key<Boolean> PULL_REPLY_WAITS =
            Key.of("pr_reply_undelivered", Boolean.class).removable();

    public static ReadState of(HasState holder) {
        var state = holder.state();
        var watermarks = new EnumMap<Surface, Long>(Surface.class);
        WATERMARKS.forEach((surface, key) -> state.get(key).ifPresent(id -> watermarks.put(surface, id)));
        return new ReadState(
                Map.copyOf(watermarks),
                Math.min(state.get(ISSUE_AS_FEEDBACK).orElse(Long.MAX_VALUE), state.mark(key(Surface.PULL))),
                state.get(GREETING),
                state.get(REQUIREMENTS),
                state.is(EDIT_UNANSWERED),
                state.list(UNDELIVERED),
                state.is(ISSUE_UNDELIVERED),
                state.is(PULL_REPLY_WAITS));
    }

    public long upTo(Surface surface) {
        return watermarks.getOrDefault(surface, 0L);
    }

    public static Change read(Surface surface, long id) {
        return Change.raise(key(surface), id);
    }

    /** Gives the surface a watermark, if it has none, that hides nothing. */
    public static Change begun(Surface surface) {
        return Change.given(state -> key(surface).set(state.mark(key(surface))));
    }

    public static Change greeted(long comment) {
        return GREETING.set(comment).and(read(Surface.ISSUE, comment));
    }

    public static Change seen(String requirements) {
        return REQUIREMENTS.set(requirements);
    }

    public static Change awaitingAnswerToEdit(boolean awaiting) {
        return awaiting ? EDIT_UNANSWERED.set(true) : EDIT_UNANSWERED.clear();
    }

    public static Change issueNotDelivered() {
        return ISSUE_UNDELIVERED.set(true);
    }

    public static Change allDelivered() {
        return Change.clear(UNDELIVERED, ISSUE_UNDELIVERED);
    }

    static Change pullReplyWaiting(boolean waits) {
        return PULL_REPLY_WAITS.put(Optional.of(true).filter(any -> waits));
    }

    static Change notDelivered(long comment) {
        return Change.add(UNDELIVERED, comment);
    }

    /**
     * The original keeps one watermark for feedback on the issue and on its pull request. We read the two a moment apart,
     * so before we move that watermark we note how much of the issue it covered.
     */
    static Change pullWatermarkSetApart() {
        return Change.given(state -> ISSUE_AS_FEEDBACK.set(of(state).issueAsFeedback));
    }

    private static Key<Long> key(Surface surface) {
        return requireNonNull(WATERMARKS.get(surface));
    }
}
