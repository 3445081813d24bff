package orchestrator.review;

import java.util.List;
import java.util.stream.Stream;
import orchestrator.publish.Candidate;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Shapes;
import orchestrator.text.Lists;

/**
 * Heads with one patch. A squash, a new subject and a clean rebase all give a patch a new head and change nothing else,
 * so whatever is known of the one head is known of the other.
 *
 * @param earlier the head that first had the patch, and the last few after it
 * @param head our latest rewrite
 */
public record SamePatch(List<String> earlier, String head) {
    private static final Key<SamePatch> HEADS =
            Key.of("same_patch", SamePatch.class).removable();
    private static final int KEPT = 3;

    public SamePatch {
        earlier = List.copyOf(earlier);
        Shapes.commits(head);
    }

    /** Whether the head is the commit, or our rewrite of it with the patch unchanged. */
    public static boolean holds(HasState holder, String commit, String head) {
        return commit.equals(head)
                || holder.state()
                        .get(HEADS)
                        .filter(known -> known.head.equals(head) && known.earlier.contains(commit))
                        .isPresent();
    }

    /** A candidate that gives the checkout's patch a new head. The caller vouches that the patch is the same. */
    public static Candidate rewrite(Candidate.Kind kind, String from, String to, String builtOn) {
        var renamed = Change.given(state -> HEADS.set(state.get(HEADS)
                .filter(known -> known.head.equals(from))
                .orElse(new SamePatch(List.of(), from))
                .then(to)));
        return Candidate.of(kind, to, builtOn)
                .rewriting(from)
                .recording(Change.all(renamed, DocsState.following(from, to), PingState.following(from, to))
                        .onlyIf(!from.equals(to)));
    }

    private SamePatch then(String next) {
        var all = Stream.concat(earlier.stream(), Stream.of(head)).toList();
        return new SamePatch(
                Stream.concat(Stream.of(all.get(0)), Lists.last(all, KEPT).stream())
                        .distinct()
                        .toList(),
                next);
    }
}
