package orchestrator.demo.github;

import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A comment or a review on the local GitHub. An empty author is a deleted account. */
public final class LocalComment implements Cloneable {
    public final long id;
    public final int number;
    public final String author;
    public final Instant created;
    public volatile String body;
    public volatile Instant updated;
    public final Set<String> reactions = ConcurrentHashMap.newKeySet();

    /** The first comment of the inline thread that this replies in; 0 when it is no reply. */
    public volatile long replyTo;

    /** GitHub's members for where an inline comment stands. */
    public volatile Map<String, ?> place = Map.of("path", "README.md", "line", 1, "side", "RIGHT");

    volatile String reviewState = "";
    volatile String commit = "";

    LocalComment(long id, int number, String author, String body, Instant created) {
        this.id = id;
        this.number = number;
        this.author = author;
        this.body = body;
        this.created = created;
        updated = created;
    }

    LocalComment copy() {
        try {
            return (LocalComment) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
