package orchestrator.engine;

import java.util.List;
import java.util.Set;
import orchestrator.github.Comment;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;
import orchestrator.text.Lists;

/** The ids of the newest comments that we posted for an issue. */
public record OwnComments(Set<Long> ids) {
    private static final Key<List<Long>> IDS = Key.list("orchestrator_comment_ids", Long.class);
    private static final int KEPT = 500;

    public static OwnComments of(HasState holder) {
        return new OwnComments(Set.copyOf(holder.state().list(IDS)));
    }

    public boolean has(Comment comment) {
        return ids.contains(comment.id());
    }

    public static Change with(long id) {
        return Change.add(IDS, id).and(Change.given(state -> IDS.set(Lists.last(state.list(IDS), KEPT))));
    }

    public static Change keptFrom(PinnedState earlier) {
        return Change.copy(earlier, IDS);
    }
}
