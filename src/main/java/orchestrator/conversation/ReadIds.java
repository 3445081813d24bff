package orchestrator.conversation;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;
import orchestrator.state.Shapes;

/**
 * Which of a pull request's reviews, or of its inline comments, have been read. They get their ids when a review is
 * begun and show when it is submitted, so a watermark alone would hide one that comes late.
 *
 * @param floor everything up to here counts as read
 * @param ids those above it that were read, lowest first
 */
record ReadIds(long floor, List<Long> ids) {
    private static final int KEPT = 200;
    private static final Key<ReadIds> INLINE =
            Key.of("pr_review_comments_read", ReadIds.class).removable();
    private static final Key<ReadIds> REVIEWS =
            Key.of("pr_review_summaries_read", ReadIds.class).removable();

    ReadIds {
        Shapes.present(ids);
    }

    /** The watermark alone decides for comments that show in order, and once an older daemon has moved it. */
    static ReadIds of(Surface surface, PinnedState state) {
        long watermark = ReadState.of(state).upTo(surface);
        return key(surface)
                .flatMap(state::get)
                .filter(read -> read.ids.contains(watermark))
                .orElse(new ReadIds(watermark, List.of()));
    }

    /** It must come before the watermark moves. */
    static Change with(Surface surface, List<Long> more) {
        return key(surface)
                .map(key -> Change.given(state -> key.set(of(surface, state).and(more))))
                .orElse(Change.NONE);
    }

    private ReadIds and(List<Long> more) {
        var all = Stream.concat(ids.stream(), more.stream()).distinct().sorted().toList();
        int excess = Math.max(0, all.size() - KEPT);
        return new ReadIds(excess == 0 ? floor : all.get(excess - 1), all.subList(excess, all.size()));
    }

    boolean has(long id) {
        return id <= floor || ids.contains(id);
    }

    private static Optional<Key<ReadIds>> key(Surface surface) {
        return switch (surface) {
            case INLINE -> Optional.of(INLINE);
            case REVIEW -> Optional.of(REVIEWS);
            case ISSUE, PULL -> Optional.empty();
        };
    }
}
