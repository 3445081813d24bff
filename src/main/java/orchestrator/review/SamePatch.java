package orchestrator.review;

import java.util.Optional;
import orchestrator.publish.Candidate;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Shapes;

/**
 * Two heads with one patch. A squash, a new subject and a clean rebase all give a patch a new head and change nothing
 * else, so whatever is known of the one head is known of the other.
 *
 * @param first the head that first had the patch
 * @param head our latest rewrite of it
 */
public record SamePatch(String first, String head) {
    private static final Key<SamePatch> HEADS =
            Key.of("same_patch", SamePatch.class).removable();

    public SamePatch {
        Shapes.commits(first, head);
    }

    /** Whether the head is the commit, or our rewrite of it with the patch unchanged. */
    public static boolean holds(HasState holder, String commit, String head) {
        return commit.equals(head) || holder.state().get(HEADS).equals(Optional.of(new SamePatch(commit, head)));
    }

    /** A candidate that gives the checkout's patch a new head. The caller vouches that the patch is the same. */
    public static Candidate rewrite(Candidate.Kind kind, String from, String to, String builtOn) {
        var renamed = Change.given(state -> HEADS.set(new SamePatch(
                state.get(HEADS)
                        .filter(known -> known.head.equals(from))
                        .map(SamePatch::first)
                        .orElse(from),
                to)));
        return Candidate.of(kind, to, builtOn)
                .rewriting(from)
                .recording(Change.all(renamed, DocsState.following(from, to), PingState.following(from, to))
                        .onlyIf(!from.equals(to)));
    }
}
