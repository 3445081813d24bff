package orchestrator.github;

import java.util.LinkedHashSet;
import java.util.Set;
import orchestrator.text.Digest;

/** The comments that this process wrote last, so that the watch doesn't take them for a change. */
final class OwnWrites {
    private static final int KEPT = 2000;

    private final Set<String> digests = new LinkedHashSet<>();

    synchronized Comment note(Comment comment) {
        digests.add(digest(comment));
        if (digests.size() > KEPT) {
            digests.remove(digests.iterator().next());
        }
        return comment;
    }

    synchronized boolean has(Comment comment) {
        return digests.contains(digest(comment));
    }

    private static String digest(Comment comment) {
        return Digest.sha256(Long.toString(comment.id()), comment.updatedAt().toString(), comment.body());
    }
}
