package orchestrator.workflow.conversation;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.github.Author;
import orchestrator.github.Comment;
import orchestrator.github.Review;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;

/** The one owner of who is trusted, what is unread on each surface, and whether the requirements have changed. */
public final class Conversation {
    /** How much of what has been read before goes into a prompt. Unread comments always go in whole. */
    private static final int MAX_HISTORY = 40_000;

    /**
     * The original keeps one watermark for feedback on the issue and on its pull request. We read the two a moment
     * apart, so once we move that watermark, this keeps how much of the issue it covered before.
     */
    static final Key<Long> ISSUE_READ_AS_FEEDBACK = Key.of("issue_last_feedback_id", Long.class);

    private final Pass pass;
    private final PinnedState state;
    private final Set<Long> ownIds;
    private final List<String> allowlist;

    public Conversation(Pass pass) {
        this.pass = pass;
        state = pass.state();
        ownIds = Set.copyOf(state.list(Keys.OWN_COMMENTS));
        allowlist = pass.setting(Setting.ALLOWED_ISSUE_AUTHORS);
    }

    public boolean trusts(Author author) {
        return allowlist.stream().anyMatch(author.login()::equalsIgnoreCase);
    }

    /** The issue's comments that count as requirements, or as commands. */
    public List<Comment> counted() {
        return on(Surface.ISSUE)
                .filter(comment -> !comment.author().bot() && !Markers.unquotedIn(comment.body(), PinnedCodec.OPENING))
                .toList();
    }

    public Requirements requirements() {
        long read = state.mark(Keys.ISSUE_READ);
        return new Requirements(
                pass.issue().title(),
                pass.issue().body(),
                counted(),
                comment -> Input.isCommand(comment.body()) || (comment.id() <= read && Input.isRetry(comment.body())));
    }

    /** Whether the requirements differ from those that an agent last saw. The first look pins them. */
    public boolean drifted() {
        var now = requirements();
        var baseline = state.get(Keys.REQUIREMENTS)
                .or(() -> state.get(Keys.OBSERVED_REQUIREMENTS))
                .orElse(now.hash());
        if (baseline.equals(now.legacyHash())) {
            state.set(Keys.REQUIREMENTS, now.hash());
        } else if (now.are(baseline)) {
            state.set(Keys.REQUIREMENTS, baseline);
        }
        return !now.are(baseline) || (new PullReplies(pass).undelivered() && !takesFeedback());
    }

    /** The same, except that on a parked issue new comments are the reply to its park and no drift. */
    public boolean edited() {
        return drifted()
                && (!state.parked()
                        || state.get(Keys.REQUIREMENTS)
                                .filter(requirements()::editedSince)
                                .isPresent());
    }

    /** What is unread on the issue, and on its pull request too in the stages that take feedback. */
    public Input unread() {
        return takesFeedback() ? unread(Surface.values()) : replies();
    }

    /** What is unread on the issue, and on its pull request too once someone has answered a park there. */
    public Input replies() {
        var onPull = new PullReplies(pass);
        return onPull.undelivered() || onPull.given() ? unread(Surface.values()) : unread(Surface.ISSUE);
    }

    /** Words that lift a park from the pull request go to the developer as a change of requirements, like the issue's. */
    public void deliver(Input reply) {
        if (!takesFeedback() && reply.words().stream().anyMatch(item -> item.surface() != Surface.ISSUE)) {
            state.set(PullReplies.UNDELIVERED, true);
        }
    }

    public Input unread(Surface... surfaces) {
        var items = Arrays.stream(surfaces).flatMap(surface -> {
            var read = read(surface);
            return items(surface, comment -> !read.has(comment.id()));
        });
        return new Input(
                items.sorted(Comparator.comparing(item -> item.comment().createdAt()))
                        .toList(),
                requirements().hash());
    }

    /** Leaves out what stood on the issue before we last wrote there. */
    public Input sinceOurLastComment(Input input) {
        long last = pass.thread(pass.number()).stream()
                .mapToLong(Comment::id)
                .filter(ownIds::contains)
                .max()
                .orElse(0);
        return new Input(
                input.items().stream()
                        .filter(item -> item.surface() != Surface.ISSUE
                                || item.comment().id() > last)
                        .toList(),
                input.requirements());
    }

    /** The comments of a surface that match, whether read or not. */
    public Stream<Input.Item> items(Surface surface, Predicate<Comment> wanted) {
        return on(surface).filter(wanted).map(comment -> new Input.Item(surface, comment));
    }

    /** The issue's thread for a prompt: trusted people's words and our own, with no commands. */
    public String history() {
        long read = state.mark(Keys.ISSUE_READ);
        var said = Stream.concat(items(Surface.ISSUE, comment -> true).filter(Input.Item::words), ownWords())
                .sorted(Comparator.comparing(item -> item.comment().id()))
                .collect(Collectors.partitioningBy(item -> item.comment().id() > read));
        var old = Input.text(said.getOrDefault(false, List.of()));
        var kept = Text.length(old) > MAX_HISTORY ? "[earlier comments cut]\n" + Text.tail(old, MAX_HISTORY) : old;
        return Text.paragraphs(kept, Input.text(said.getOrDefault(true, List.of())));
    }

    /** Keeps the words of a prompt that its agent never got to read, so that the next prompt has them too. */
    public void oweAgain(Quoted quoted) {
        var surfaces = quoted.upTo().keySet().toArray(Surface[]::new);
        unread(surfaces).words().stream()
                .filter(item -> item.comment().id() <= quoted.upTo().getOrDefault(item.surface(), 0L))
                .forEach(item -> state.add(Keys.UNDELIVERED, item.comment().id()));
    }

    /** Those words. */
    public List<Input.Item> undelivered() {
        var ids = state.list(Keys.UNDELIVERED);
        var surfaces = state.has(Keys.PULL) ? Stream.of(Surface.values()) : Stream.of(Surface.ISSUE);
        return ids.isEmpty()
                ? List.of()
                : surfaces.flatMap(surface -> items(surface, comment -> ids.contains(comment.id())))
                        .toList();
    }

    /** Moves the watermark across our own comments, up to the first that is someone else's. */
    public void readOwnComments() {
        long read = state.mark(Keys.ISSUE_READ);
        pass.thread(pass.number()).stream()
                .filter(comment -> comment.id() > read)
                .takeWhile(this::ours)
                .forEach(comment -> state.raise(Keys.ISSUE_READ, comment.id()));
    }

    /** Marks everything on the issue as read, for when the next prompt will hold the whole thread anyway. */
    public void readAll() {
        pass.thread(pass.number()).forEach(comment -> state.raise(Keys.ISSUE_READ, comment.id()));
    }

    /** Gives each surface of the pull request a watermark that hides nothing unread. */
    public void seedWatermarks() {
        if (!state.has(Keys.PULL_READ)) {
            carryPullWatermark();
        }
        state.set(Keys.INLINE_READ, state.mark(Keys.INLINE_READ));
        state.set(Keys.REVIEWS_READ, state.mark(Keys.REVIEWS_READ));
    }

    /** Moves the feedback watermark across our comments and the replies that an agent has read, and no others. */
    public void carryPullWatermark() {
        long pickup = state.mark(Keys.PICKUP_COMMENT);
        long read = state.mark(Keys.PULL_READ);
        var issueRead = pass.thread(pass.number()).stream()
                .filter(comment -> comment.id() <= state.mark(Keys.ISSUE_READ))
                .collect(Collectors.toSet());
        var crossed = Stream.concat(
                        pass.thread(pass.number()).stream(),
                        pass.thread(pass.pull().number()).stream())
                .filter(comment -> pickup > 0 && comment.id() >= pickup && comment.id() > read)
                .sorted(Comparator.comparing(Comment::id))
                .takeWhile(comment -> ours(comment) || issueRead.contains(comment));
        state.set(Keys.PULL_READ, crossed.mapToLong(Comment::id).max().orElse(read));
    }

    /** The last thing on the issue that we told people and asked them to answer in words. */
    public Optional<String> lastNotice() {
        var mentions = pass.project().target().settings().mentions();
        return ownWords()
                .map(item -> item.comment().body())
                .filter(text -> text.startsWith(mentions))
                .reduce((earlier, later) -> later)
                .map(text -> Text.trim(text.substring(mentions.length())));
    }

    static long issueReadAsFeedback(PinnedState state) {
        return Math.min(state.get(ISSUE_READ_AS_FEEDBACK).orElse(Long.MAX_VALUE), state.mark(Keys.PULL_READ));
    }

    private boolean takesFeedback() {
        return pass.wears(Label.IN_REVIEW, Label.FIXING) && state.has(Keys.PULL);
    }

    private ReadIds read(Surface surface) {
        return surface == Surface.ISSUE
                ? new ReadIds(Math.max(state.mark(Keys.ISSUE_READ), issueReadAsFeedback(state)), List.of())
                : ReadIds.of(surface, state);
    }

    private Stream<Comment> on(Surface surface) {
        var comments = switch (surface) {
            case ISSUE -> pass.thread(pass.number()).stream().filter(comment -> !ours(comment));
            case PULL -> pass.thread(pass.pull().number()).stream().filter(comment -> !ours(comment));
            case INLINE -> pass.view().inlineComments(pass.pull()).stream();
            case REVIEW ->
                pass.view().reviews(pass.pull()).stream()
                        .filter(review -> review.state() == Review.State.CHANGES_REQUESTED
                                || review.state() == Review.State.COMMENTED)
                        .map(Review::summary)
                        .filter(summary -> !summary.body().isBlank());
        };
        return comments.filter(comment -> trusts(comment.author()));
    }

    /** Never by login alone, since the token may be that of the person who replies. */
    private boolean ours(Comment comment) {
        return ownIds.contains(comment.id())
                || Markers.unquotedIn(comment.body(), Markers.COMMENT)
                || (pass.project().github().wrote(comment.author()) && PinnedCodec.isPinned(comment.body()));
    }

    /** Notices that teach a command are left out: an agent has no use for them. */
    private Stream<Input.Item> ownWords() {
        return pass.thread(pass.number()).stream()
                .filter(comment ->
                        ownIds.contains(comment.id()) && !comment.body().contains("/orchestrator "))
                .map(comment -> new Comment(
                        comment.id(),
                        // On a person's token, our words must not pass as theirs.
                        trusts(comment.author()) ? new Author("orchestrator", true) : comment.author(),
                        Markers.stripped(comment.body()),
                        comment.createdAt(),
                        comment.updatedAt(),
                        ""))
                .map(comment -> new Input.Item(Surface.ISSUE, comment));
    }
}
