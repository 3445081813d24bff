package orchestrator.github;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import orchestrator.process.Unavailable;
import orchestrator.text.Digest;

/**
 * The comments that this process wrote last. The watch doesn't take them for a change, and a reading that lacks one
 * has come from a server of GitHub's that is lagging.
 */
final class OwnWrites {
    private static final int KEPT = 2000;
    private static final Duration LONGEST_LAG = Duration.ofMinutes(1);

    private record Written(int on, long id, Instant updatedAt, Instant at) {}

    private final Clock clock;
    private final Map<String, Written> byDigest = new LinkedHashMap<>();
    private final Map<Long, String> latestDigests = new LinkedHashMap<>();

    OwnWrites(Clock clock) {
        this.clock = clock;
    }

    synchronized Comment note(int on, Comment comment) {
        var digest = digest(comment);
        byDigest.remove(digest);
        byDigest.put(digest, new Written(on, comment.id(), comment.updatedAt(), clock.instant()));
        latestDigests.put(comment.id(), digest);
        if (byDigest.size() > KEPT) {
            var oldest = byDigest.keySet().iterator().next();
            latestDigests.remove(requireNonNull(byDigest.remove(oldest)).id, oldest);
        }
        return comment;
    }

    synchronized boolean has(Comment comment) {
        return byDigest.containsKey(digest(comment));
    }

    /** Takes a reading of a thread, and throws Unavailable when it is older than a write of ours that preceded it. */
    List<Comment> fresh(int on, Supplier<List<Comment>> reading, LongPredicate exists) {
        var expected = latestOn(on);
        var thread = reading.get();
        expected.forEach((digest, written) -> {
            var shown = thread.stream()
                    .filter(comment -> comment.id() == written.id)
                    .findFirst();
            boolean lagging = shown.map(comment -> comment.updatedAt().isBefore(written.updatedAt)
                            || (!digest(comment).equals(digest) && overwrittenBy(comment, written)))
                    .orElseGet(() -> exists.test(written.id));
            if (lagging) {
                throw new Unavailable("GitHub does not show our last comment on #" + on + " yet");
            }
        });
        return thread;
    }

    private synchronized Map<String, Written> latestOn(int on) {
        var since = clock.instant().minus(LONGEST_LAG);
        var latest = new HashMap<String, Written>();
        for (var digest : latestDigests.values()) {
            var written = requireNonNull(byDigest.get(digest));
            if (written.on == on && written.at.isAfter(since)) {
                latest.put(digest, written);
            }
        }
        return latest;
    }

    /** Times of update tie within a second, so an earlier version is known by its content. */
    private synchronized boolean overwrittenBy(Comment shown, Written written) {
        var earlier = byDigest.get(digest(shown));
        return earlier != null && earlier.at.isBefore(written.at);
    }

    private static String digest(Comment comment) {
        return Digest.sha256(Long.toString(comment.id()), comment.updatedAt().toString(), comment.body());
    }
}
