package orchestrator.demo.github;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;

/** An issue on the local GitHub, or a pull request when it has a branch. Its repository's lock guards it. */
public final class LocalIssue implements Cloneable {
    public final long id;
    public final int number;
    public final String author;
    public final Instant created;
    public volatile List<String> labels = new CopyOnWriteArrayList<>();
    public volatile List<LocalComment> comments = new CopyOnWriteArrayList<>();
    public final List<LocalComment> reviews = new CopyOnWriteArrayList<>();
    public final List<LocalComment> inlineComments = new CopyOnWriteArrayList<>();
    public final List<Integer> subIssues = new CopyOnWriteArrayList<>();
    public final List<Integer> blockedBy = new CopyOnWriteArrayList<>();

    /** Every label that was ever put on, in order. */
    public final List<Labelled> labelHistory = new CopyOnWriteArrayList<>();

    /** What its title and body have been, oldest first. */
    final List<Version> versions = new CopyOnWriteArrayList<>();

    public volatile String title;
    public volatile String body;
    public volatile Instant updated;
    public volatile boolean open = true;
    public volatile boolean merged;
    public volatile boolean draft;
    public volatile String branch = "";
    public volatile String head = "";

    /** Empty while a pull request is against the default branch. */
    volatile String retargetedTo = "";

    /** Nobody may comment on it. */
    public volatile boolean locked;

    public volatile boolean deleted;

    /** The API address that it has since it was transferred; empty while it is here. */
    public volatile String transferredTo = "";

    record Version(String title, String body, Instant since) {}

    public record Labelled(String label, String by, Instant at) {}

    LocalIssue(long id, int number, String author, String title, String body, Instant created) {
        this.id = id;
        this.number = number;
        this.author = author;
        this.title = title;
        this.body = body;
        this.created = created;
        updated = created;
        versions.add(new Version(title, body, created));
    }

    boolean listed() {
        return !deleted && transferredTo.isEmpty();
    }

    /** What the daemon has pinned on it; an empty state before that. */
    public PinnedState state() {
        return comments.stream()
                .filter(comment -> PinnedCodec.isPinned(comment.body))
                .findFirst()
                .flatMap(comment -> PinnedCodec.parse(comment.body))
                .orElse(PinnedState.BLANK);
    }

    public boolean isPull() {
        return !branch.isEmpty();
    }

    /** A copy whose fields, labels and thread no later write changes. */
    LocalIssue copy() {
        try {
            var copy = (LocalIssue) clone();
            copy.labels = List.copyOf(labels);
            copy.comments = comments.stream().map(LocalComment::copy).toList();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
