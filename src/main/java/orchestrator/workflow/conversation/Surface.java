package orchestrator.workflow.conversation;

import java.util.List;
import orchestrator.state.Key;
import orchestrator.state.Keys;

/** The four places where people write about an issue. */
public enum Surface {
    ISSUE(Keys.ISSUE_READ, "issue"),
    PULL(Keys.PULL_READ, "issue"),
    INLINE(Keys.INLINE_READ, "review"),
    REVIEW(Keys.REVIEWS_READ, "review_summary");

    @SuppressWarnings("ImmutableEnumChecker") // a key never changes
    private final Key<Long> watermark;

    private final String batchName;

    Surface(Key<Long> watermark, String batchName) {
        this.watermark = watermark;
        this.batchName = batchName;
    }

    public Key<Long> watermark() {
        return watermark;
    }

    /** Where a fix round keeps the ids of the feedback that it is for. */
    public Key<List<Long>> batch() {
        return Key.list("pending_fix_" + batchName + "_ids", Long.class);
    }

    public Key<Long> batchEnd() {
        return Key.of("pending_fix_" + batchName + "_max_id", Long.class);
    }
}
