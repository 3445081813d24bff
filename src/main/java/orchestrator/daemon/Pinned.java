package orchestrator.daemon;

import java.util.Optional;
import orchestrator.github.GitHubRepository;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;

/** Reads an issue's pinned state outside a pass, for those who only look. */
public final class Pinned {
    private Pinned() {}

    /** Empty when the comment is corrupt. An issue without one has a blank state. */
    public static Optional<PinnedState> read(GitHubRepository github, int issue) {
        return github.comments(issue).stream()
                .filter(comment -> github.wrote(comment.author()) && PinnedCodec.isPinned(comment.body()))
                .findFirst()
                .map(comment -> PinnedCodec.parse(comment.body()))
                .orElseGet(() -> Optional.of(new PinnedState()));
    }
}
