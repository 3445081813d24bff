package orchestrator.demo.github;

import java.time.Instant;

/** A comment or a review on the local GitHub. An empty author is a deleted account. */
public final class LocalComment implements Cloneable {
    public final long id;
    public final int number;
    public final String author;
    public final Instant created;
    public volatile String body;
    public volatile Instant updated;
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
