package orchestrator.demo.github;

import java.time.Instant;

/** A comment or a review on the local GitHub. An empty author is a deleted account. */
public final class LocalComment {
    public final long id = LocalRepository.newId();
    public final int number;
    public final String author;
    public final Instant created;
    public volatile String body;
    public volatile Instant updated;
    volatile String reviewState = "";
    volatile String commit = "";

    LocalComment(int number, String author, String body, Instant created) {
        this.number = number;
        this.author = author;
        this.body = body;
        this.created = created;
        updated = created;
    }
}
