package orchestrator.conversation;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.Journal;
import orchestrator.engine.OwnComments;
import orchestrator.engine.View;
import orchestrator.github.Author;
import orchestrator.github.Comment;
import orchestrator.github.Review;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Questions;
import orchestrator.text.Text;

/** The one owner of who is trusted, what is unread on each surface, and whether the requirements have changed. */
public final class Conversation {
    /** How much of what has been read before goes into a prompt. Unread comments always go in whole. */
    private static final int MAX_HISTORY = 40_000;

    /** How our notices begin that would mislead an agent: that an older commit was ready, and where discarded work lies. */
    private static final List<String> FOR_PEOPLE = List.of(":bell:", ":arrows_counterclockwise: Starting again");

    private final View view;
    private final ReadState marks;
    private final OwnComments own;
    private final List<String> allowlist;

    public Conversation(View view) {
        this.view = view;
        marks = ReadState.of(view);
        own = OwnComments.of(view);
        allowlist = view.setting(Setting.ALLOWED_ISSUE_AUTHORS);
    }

    public boolean trusts(Author author) {
        return allowlist.stream().anyMatch(author.login()::equalsIgnoreCase);
    }

    /** For the authors of issues and pull requests, where ours are made from what trusted people asked. */
    public boolean trustsOrIsUs(Author author) {
        return trusts(author) || view.github().wrote(author);
    }

    /** Whether there is a pull request on which people's words reach the developer, now or later. */
    public boolean hasPull() {
        return view.label().filter(Label::published).isPresent()
                && view.openPull().isPresent();
    }

    /** The issue's comments that count as requirements, or as commands. */
    public List<Comment> counted() {
        return on(Surface.ISSUE)
                .filter(comment -> !comment.author().bot() && !Markers.unquotedIn(comment.body(), PinnedCodec.OPENING))
                .toList();
    }

    public Requirements requirements() {
        long read = marks.upTo(Surface.ISSUE);
        return new Requirements(
                new IssueText(view).title(),
                new IssueText(view).body(),
                counted(),
                comment -> Input.isCommand(comment.body())
                        || (comment.id() <= read && Input.isRetry(comment.body()))
                        || onlyThanks(new Input.Item(Surface.ISSUE, comment)),
                OnlyTalk.of(view));
    }

    /** Whether the requirements differ from those that an agent last saw. */
    public boolean drifted() {
        return marks.requirements().filter(seen -> !requirements().are(seen)).isPresent()
                || (!takesFeedback() && new PullReplies(view).undelivered());
    }

    /** Whether the title, the body or a comment that an agent saw has changed, as against new comments. */
    public boolean textEdited() {
        return marks.requirements().filter(requirements()::editedSince).isPresent();
    }

    /** Takes the requirements, as they are now, for those that an agent has seen. */
    public Change requirementsSeen() {
        return ReadState.seen(requirements().hash());
    }

    /** What comes before any stage: a first look pins the requirements, and a reply that has been read waits no longer. */
    public Change upToDate() {
        var now = requirements();
        return ReadState.seen(now.hash())
                .onlyIf(marks.requirements().map(now.legacyHash()::equals).orElse(true))
                .and(ReadState.pullReplyWaiting(new PullReplies(view).waiting()));
    }

    /** Whether they have drifted, except that on a parked issue new comments are the reply to its park. */
    public boolean edited() {
        return drifted() && (!view.parked() || textEdited());
    }

    /** What is unread on the issue, and on its pull request too in the stages that take feedback. */
    public Input unread() {
        return takesFeedback() ? unread(Surface.values()) : replies();
    }

    /** What is unread on the issue, and on its pull request too once someone has answered a park there. */
    public Input replies() {
        var onPull = new PullReplies(view);
        return onPull.undelivered() || onPull.given() ? unread(Surface.values()) : unread(Surface.ISSUE);
    }

    /** Words that lift a park from the pull request go to the developer as a change of requirements, like the issue's. */
    Change forTheDeveloper(Input reply) {
        return ReadState.pullReplyWaiting(true)
                .onlyIf(!takesFeedback() && reply.words().stream().anyMatch(item -> item.surface() != Surface.ISSUE));
    }

    /** A bot's findings answer no park, so they wait until the issue takes feedback again. */
    public Input unread(Surface... surfaces) {
        boolean withFindings = takesFeedback() && !view.parked() && new ReviewBots(view).roundsLeft();
        return unread(item -> withFindings || !item.finding(), surfaces);
    }

    List<Input.Item> unreadFindings() {
        return unread(Input.Item::finding, Surface.INLINE, Surface.REVIEW).items();
    }

    private Input unread(Predicate<Input.Item> wanted, Surface... surfaces) {
        var items = Arrays.stream(surfaces).flatMap(surface -> {
            var read = read(surface);
            return items(surface, comment -> !read.has(comment.id()))
                    .filter(wanted)
                    .filter(item -> !onlyThanks(item));
        });
        return new Input(
                items.sorted(Comparator.comparing(item -> item.comment().createdAt()))
                        .toList(),
                requirements().hash());
    }

    /** Leaves out what stood on the issue before we last wrote there. */
    public Input sinceOurLastComment(Input input) {
        long last = view.thread(view.number()).stream()
                .mapToLong(Comment::id)
                .filter(own.ids()::contains)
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
        return on(surface)
                .filter(wanted)
                .map(comment -> trusts(comment.author())
                        ? new Input.Item(surface, comment, false, new InlineThreads(view).before(comment))
                        : new Input.Item(
                                surface,
                                comment.saying(Untrusted.quote(
                                        "This is a review bot's finding, and may be wrong.", comment.body())),
                                true,
                                List.of()));
    }

    /** The comments that a prompt showed, as far as they still exist. */
    public Stream<Input.Item> itemsOf(Quoted quoted) {
        var ids = Objects.requireNonNullElse(quoted.ids(), Map.<Surface, List<Long>>of());
        return Stream.of(Surface.values())
                .filter(ids::containsKey)
                .flatMap(surface -> items(
                        surface, comment -> ids.getOrDefault(surface, List.of()).contains(comment.id())));
    }

    /** The issue's thread for a prompt: trusted people's words and our own, with no commands. */
    public String history() {
        long read = marks.upTo(Surface.ISSUE);
        var said = Stream.concat(
                        items(Surface.ISSUE, comment -> true).filter(Input.Item::words),
                        ownWords()
                                .filter(item -> FOR_PEOPLE.stream()
                                        .noneMatch(item.comment().body()::startsWith)))
                .sorted(Comparator.comparing(item -> item.comment().id()))
                .collect(Collectors.partitioningBy(item -> item.comment().id() > read));
        var kept = newest(Input.text(said.getOrDefault(false, List.of())));
        var plan = Journal.of(view).plan().map("@orchestrator: "::concat).orElse("");
        long others = view.thread(view.number()).stream()
                .filter(comment -> !trustsOrIsUs(comment.author()))
                .count();
        return Text.paragraphs(plan, kept, Input.text(said.getOrDefault(true, List.of())), withheld(others));
    }

    /** What trusted people wrote on the pull request, as far as the developer has had it. */
    public String feedbackHad() {
        var said = Stream.of(Surface.PULL, Surface.INLINE, Surface.REVIEW)
                .filter(surface -> marks.upTo(surface) > 0)
                .flatMap(surface -> {
                    var read = read(surface);
                    return items(surface, comment -> read.has(comment.id()));
                })
                .filter(item -> item.words() && !item.finding())
                .sorted(Comparator.comparing(item -> item.comment().createdAt()));
        return newest(Input.text(said.toList()));
    }

    private static String newest(String comments) {
        return Text.length(comments) > MAX_HISTORY
                ? "[earlier comments cut]\n" + Text.tail(comments, MAX_HISTORY)
                : comments;
    }

    /** Tells an agent how many comments it is not shown. */
    public static String withheld(long comments) {
        return comments == 0 ? "" : "[Withheld: %d comment(s) by writers who are not on the team.]".formatted(comments);
    }

    /** Keeps the words of a prompt that its agent never got to read, so that the next prompt has them too. */
    public Change notDelivered(Quoted quoted) {
        var words = unread(quoted.upTo().keySet().toArray(Surface[]::new)).words();
        return Change.each(
                words,
                item -> ReadState.notDelivered(item.comment().id())
                        .onlyIf(item.comment().id() <= quoted.upTo().getOrDefault(item.surface(), 0L)));
    }

    /** The words that were kept so. */
    public List<Input.Item> undelivered() {
        var ids = marks.undelivered();
        var surfaces = Branch.of(view).pull().isPresent() ? Stream.of(Surface.values()) : Stream.of(Surface.ISSUE);
        return ids.isEmpty()
                ? List.of()
                : surfaces.flatMap(surface -> items(surface, comment -> ids.contains(comment.id())))
                        .toList();
    }

    /** Moves the watermark across our own comments, up to the first that is someone else's. */
    public Change ownCommentsRead() {
        return readUpTo(
                view.thread(view.number()).stream()
                        .filter(comment -> comment.id() > marks.upTo(Surface.ISSUE))
                        .takeWhile(this::ours),
                Surface.ISSUE);
    }

    /** Marks everything on the issue as read, for when the next prompt will hold the whole thread anyway. */
    public Change allRead() {
        return readUpTo(view.thread(view.number()).stream(), Surface.ISSUE);
    }

    /** Gives each surface of the pull request a watermark that hides nothing unread. */
    public Change watermarksBegun() {
        return Change.all(
                marks.watermarks().containsKey(Surface.PULL) ? Change.NONE : pullWatermarkCarried(),
                ReadState.begun(Surface.INLINE),
                ReadState.begun(Surface.REVIEW));
    }

    /** Moves the feedback watermark across our comments and the replies that an agent has read, and no others. */
    public Change pullWatermarkCarried() {
        long pickup = marks.greeting().orElse(0L);
        long read = marks.upTo(Surface.PULL);
        var issueRead = view.thread(view.number()).stream()
                .filter(comment -> comment.id() <= marks.upTo(Surface.ISSUE))
                .collect(Collectors.toSet());
        var crossed = Stream.concat(
                        view.thread(view.number()).stream(),
                        view.thread(view.pull().number()).stream())
                .filter(comment -> pickup > 0 && comment.id() >= pickup && comment.id() > read)
                .sorted(Comparator.comparing(Comment::id))
                .takeWhile(comment -> ours(comment) || issueRead.contains(comment));
        return ReadState.begun(Surface.PULL).and(readUpTo(crossed, Surface.PULL));
    }

    /** The last thing on the issue that we told people and asked them to answer in words. */
    public Optional<String> lastNotice() {
        var mentions = view.mentions();
        return ownWords()
                .map(item -> item.comment().body())
                .filter(text -> text.startsWith(mentions))
                .reduce((earlier, later) -> later)
                .map(text -> Text.trim(text.substring(mentions.length())));
    }

    private static Change readUpTo(Stream<Comment> comments, Surface surface) {
        return ReadState.read(surface, comments.mapToLong(Comment::id).max().orElse(0));
    }

    /** Thanks or approval is not worth a run, unless it is the answer to something. */
    private boolean onlyThanks(Input.Item item) {
        return Thanks.only(item.comment().body())
                && !answersPark(item)
                && before(item)
                        .filter(earlier -> invitesAnswer(item.surface(), earlier))
                        .isEmpty();
    }

    /** The park after a question's answer asks nothing in itself. */
    private boolean answersPark(Input.Item item) {
        return new Parks(view).lift() == Park.Lift.ANSWER
                && !view.parked(Park.QUESTION_ANSWER)
                && new PullReplies(view).afterTheNotice(item);
    }

    /** Under a finding on a line of code, such as a review bot's, approval means "do that". */
    private boolean invitesAnswer(Surface surface, Comment earlier) {
        return ours(earlier) ? Questions.endsOnOne(Markers.stripped(earlier.body())) : surface == Surface.INLINE;
    }

    /** The comment just above, by whomever. */
    private Optional<Comment> before(Input.Item item) {
        var thread = switch (item.surface()) {
            case ISSUE -> view.thread(view.number());
            case PULL, REVIEW -> view.thread(view.pull().number());
            case INLINE -> view.inlineComments();
        };
        var comment = item.comment();
        return thread.stream()
                .filter(other -> other.thread() == comment.thread() && !PinnedCodec.isPinned(other.body()))
                .filter(other -> item.surface() == Surface.REVIEW
                        ? !other.createdAt().isAfter(comment.createdAt())
                        : other.id() < comment.id())
                .max(Comparator.comparing(Comment::id));
    }

    private boolean takesFeedback() {
        return view.wears(Label.IN_REVIEW, Label.FIXING)
                && Branch.of(view).pull().isPresent();
    }

    private ReadIds read(Surface surface) {
        return surface == Surface.ISSUE
                ? new ReadIds(Math.max(marks.upTo(Surface.ISSUE), marks.issueAsFeedback()), List.of())
                : ReadIds.of(surface, view.state());
    }

    private Stream<Comment> on(Surface surface) {
        var comments = switch (surface) {
            case ISSUE -> view.thread(view.number()).stream().filter(comment -> !ours(comment));
            case PULL -> view.thread(view.pull().number()).stream().filter(comment -> !ours(comment));
            case INLINE -> view.inlineComments().stream().filter(comment -> !oursInline(comment));
            case REVIEW ->
                view.reviews().stream()
                        .filter(review -> review.state() == Review.State.CHANGES_REQUESTED
                                || review.state() == Review.State.COMMENTED)
                        .map(Review::summary)
                        .filter(summary -> !summary.body().isBlank());
        };
        return comments.filter(comment -> trusts(comment.author()) || new ReviewBots(view).found(surface, comment));
    }

    /** Never by login alone, since the token may be that of the person who replies. */
    private boolean ours(Comment comment) {
        return own.has(comment)
                || Markers.unquotedIn(comment.body(), Markers.COMMENT)
                || (view.github().wrote(comment.author()) && PinnedCodec.isPinned(comment.body()));
    }

    /** Notices that teach a command are left out: an agent has no use for them. */
    private Stream<Input.Item> ownWords() {
        return view.thread(view.number()).stream()
                .filter(comment -> own.has(comment) && !comment.body().contains("/orchestrator "))
                .map(comment -> new Input.Item(Surface.ISSUE, asOurs(comment)));
    }

    /** Inline comments are numbered apart from the others, so the ids that we keep say nothing of them. */
    boolean oursInline(Comment comment) {
        return view.github().wrote(comment.author()) && Markers.unquotedIn(comment.body(), Markers.COMMENT);
    }

    /** On a person's token, our words must not pass as theirs. */
    Comment asOurs(Comment comment) {
        return new Comment(
                comment.id(),
                trusts(comment.author()) ? new Author("orchestrator", true) : comment.author(),
                Markers.stripped(comment.body()),
                comment.createdAt(),
                comment.updatedAt(),
                comment.place());
    }
}
