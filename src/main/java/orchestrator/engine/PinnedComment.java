package orchestrator.engine;

import java.util.List;
import java.util.Optional;
import orchestrator.github.Comment;
import orchestrator.github.GitHubRepository;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;

/** Finds an issue's pinned comment: the oldest that has the shape and was written by our own account. */
public final class PinnedComment {
    private PinnedComment() {}

    /** For those who only look, outside a pass. Empty when it is corrupt; an issue without one has a blank state. */
    public static Optional<PinnedState> read(GitHubRepository github, int issue) {
        return stateOf(find(github, github.comments(issue)));
    }

    public static Optional<Comment> find(GitHubRepository github, List<Comment> thread) {
        return thread.stream()
                .filter(comment -> github.wrote(comment.author()) && PinnedCodec.isPinned(comment.body()))
                .findFirst();
    }

    static Optional<PinnedState> stateOf(Optional<Comment> pinned) {
        return pinned.map(comment -> PinnedCodec.parse(comment.body())).orElseGet(() -> Optional.of(PinnedState.BLANK));
    }
}
