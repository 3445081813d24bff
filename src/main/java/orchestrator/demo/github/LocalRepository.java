package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.git.Git;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/**
 * A repository on the local GitHub, and what people can do to it. Where GitHub promises nothing, this gives nothing:
 * an edited comment, an inline comment that is shown late, a check result and a moved base leave an issue's time of update alone.
 */
public final class LocalRepository implements Cloneable {
    public static final String BOT = "orchestrator-bot";
    public static final String MAINTAINER = "maintainer";

    private static final AtomicLong IDS = new AtomicLong(5_000_000_000L);
    private static final Pattern CLOSES = Pattern.compile("(?i)\\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?) #(\\d+)");

    public final long id = newId();
    public final String slug;
    public final String base;
    public final PersonsGit git;
    public final LocalRuleset ruleset;
    public final Set<String> labels = ConcurrentHashMap.newKeySet();
    public final Map<String, String> labelDescriptions = new ConcurrentHashMap<>();
    public volatile boolean archived;

    /** While this is off, the token sees no such repository. */
    public volatile boolean reachable = true;

    public final LocalChecks checks;
    public final LocalProtection protection = new LocalProtection(this);

    /** The slug, until the repository is renamed. */
    volatile String name;

    private final Clock clock;
    private volatile List<LocalIssue> issues = new CopyOnWriteArrayList<>();
    private volatile Map<Long, LocalComment> commentsById = new ConcurrentHashMap<>();
    private final Map<List<String>, Boolean> mergeable = new HashMap<>();
    private volatile Map<String, String> refs = Map.of();

    LocalRepository(String slug, String base, Path bare, Clock clock) {
        this.slug = slug;
        name = slug;
        this.base = base;
        this.clock = clock;
        checks = new LocalChecks(clock);
        git = new PersonsGit(Disk.unchecked(() -> Files.createDirectories(bare)));
        ruleset = new LocalRuleset(git);
        git.run("init", "--quiet", "--bare", "--template=", "--initial-branch", base);
    }

    static long newId() {
        return IDS.incrementAndGet();
    }

    /** The repository as a server that hears of no later write would show it. */
    public synchronized LocalRepository replica() {
        try {
            var replica = (LocalRepository) clone();
            replica.issues = issues.stream().map(LocalIssue::copy).toList();
            replica.commentsById = new HashMap<>(commentsById);
            replica.issues.forEach(replica::index);
            return replica;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** Takes in an issue that was saved elsewhere, with its ids. Later ids are higher, as on GitHub. */
    synchronized void adopt(LocalIssue issue, long highestId) {
        IDS.accumulateAndGet(highestId, Math::max);
        issues.add(issue);
        index(issue);
    }

    private void index(LocalIssue issue) {
        issue.comments.forEach(comment -> commentsById.put(comment.id, comment));
    }

    // Git

    /** A person's push of one commit. A new branch starts from the base. */
    public synchronized String commit(String branch, Map<String, String> files, String message) {
        UnaryOperator<String> data = text -> "data " + text.getBytes(UTF_8).length + "\n" + text + "\n";
        var stream = new StringBuilder("commit refs/heads/%s\ncommitter %s <maintainer@example.test> %d +0000\n"
                .formatted(branch, MAINTAINER, now().getEpochSecond()));
        stream.append(data.apply(message));
        tip(branch)
                .or(() -> tip(base))
                .ifPresent(parent -> stream.append("from ").append(parent).append('\n'));
        files.forEach((path, text) ->
                stream.append("M 100644 inline ").append(path).append('\n').append(data.apply(text)));
        Git.output(git.command("fast-import", "--quiet")
                .withInput(stream.toString().getBytes(UTF_8)));
        refsMoved();
        return tip(branch).orElseThrow();
    }

    public Map<String, String> refs() {
        return refs;
    }

    public Optional<String> tip(String branch) {
        return Optional.ofNullable(refs.get("refs/heads/" + branch));
    }

    public synchronized void deleteBranch(String branch) {
        git.run("update-ref", "-d", "refs/heads/" + branch);
        refsMoved();
    }

    /** Takes note of whatever changed the refs: open pull requests follow their branches. */
    public synchronized void refsMoved() {
        refs = git.run("for-each-ref", "--format=%(refname) %(objectname)")
                .lines()
                .map(line -> line.split(" "))
                .collect(Collectors.toMap(ref -> ref[0], ref -> ref[1]));
        for (var pull : pulls()) {
            var tip = tip(pull.branch);
            if (pull.open && tip.isEmpty()) {
                setOpen(pull, false);
            } else if (pull.open && !tip.equals(Optional.of(pull.head))) {
                pull.head = tip.orElseThrow();
                pull.updated = now();
            }
        }
    }

    // Issues and pull requests

    /** Pull requests are among them, as on GitHub. */
    public List<LocalIssue> issues() {
        return Collections.unmodifiableList(issues);
    }

    public LocalIssue issue(int number) {
        if (number < 1 || number > issues.size()) {
            throw HttpRefusal.notFound();
        }
        return issues.get(number - 1);
    }

    public List<LocalIssue> pulls() {
        return issues.stream().filter(LocalIssue::isPull).toList();
    }

    public synchronized LocalIssue openIssue(String author, String title, String body, String... names) {
        HttpRefusal.unless(!title.isBlank() && Text.length(title) <= 256, "Validation Failed: title");
        var issue = new LocalIssue(newId(), issues.size() + 1, author, title, checked(body), now());
        issues.add(issue);
        Arrays.stream(names).forEach(name -> addLabel(issue, name, author));
        return issue;
    }

    public synchronized LocalIssue openPull(String author, String title, String body, String branch) {
        var head = tip(branch).orElseThrow(() -> new HttpRefusal(422, "Validation Failed: head"));
        HttpRefusal.unless(
                pulls().stream().noneMatch(pull -> pull.open && pull.branch.equals(branch)),
                "A pull request already exists for " + branch);
        HttpRefusal.unless(
                !git.run("rev-list", "-1", "refs/heads/" + base + ".." + head).isEmpty(),
                "No commits between " + base + " and " + branch);
        var pull = openIssue(author, title, body);
        pull.head = head;
        pull.branch = branch;
        return pull;
    }

    public synchronized void edit(LocalIssue issue, String title, String body) {
        issue.body = checked(body);
        issue.title = title;
        issue.versions.add(new LocalIssue.Version(title, body, now()));
        issue.updated = now();
    }

    public synchronized void setOpen(LocalIssue issue, boolean open) {
        issue.open = open;
        issue.updated = now();
    }

    public synchronized void addLabel(LocalIssue issue, String name, String by) {
        labels.add(name);
        if (!issue.labels.contains(name)) {
            issue.labels.add(name);
            issue.labelHistory.add(new LocalIssue.Labelled(name, by, now()));
            issue.updated = now();
        }
    }

    public synchronized boolean removeLabel(LocalIssue issue, String name) {
        issue.updated = issue.labels.contains(name) ? now() : issue.updated;
        return issue.labels.remove(name);
    }

    public LocalComment comment(LocalIssue issue, String author, String body) {
        return append(issue, issue.comments, author, body, "");
    }

    public LocalComment review(LocalIssue pull, String author, String state, String body) {
        return append(pull, pull.reviews, author, body, state);
    }

    public synchronized LocalComment inlineComment(LocalIssue pull, String author, String body) {
        review(pull, author, "COMMENTED", "");
        return append(pull, pull.inlineComments, author, body, "");
    }

    public synchronized LocalComment replyInThread(LocalComment first, String author, String body) {
        HttpRefusal.unless(first.replyTo == 0, "Validation Failed: replies to replies are not supported");
        var reply = inlineComment(issue(first.number), author, body);
        reply.replyTo = first.id;
        reply.place = first.place;
        return reply;
    }

    /**
     * Begins a review with one inline comment. Both have their ids now, and show only when the result is run. The pull
     * request's time of update stays as it is.
     */
    public Runnable beginReview(LocalIssue pull, String author, String summary, String inline) {
        var review = new LocalComment(newId(), pull.number, author, summary, now());
        var comment = new LocalComment(newId(), pull.number, author, inline, now());
        review.reviewState = "COMMENTED";
        review.commit = pull.head;
        return () -> {
            synchronized (this) {
                review.updated = now();
                comment.updated = now();
                pull.reviews.add(review);
                pull.inlineComments.add(comment);
                Stream.of(pull.reviews, pull.inlineComments)
                        .forEach(shown -> shown.sort(Comparator.comparingLong(one -> one.id)));
            }
        };
    }

    public synchronized void retarget(LocalIssue pull, String newBase) {
        pull.retargetedTo = newBase.equals(base) ? "" : newBase;
        pull.updated = now();
    }

    public synchronized void editComment(LocalComment comment, String body) {
        comment.body = checked(body);
        comment.updated = now();
    }

    public synchronized void deleteComment(LocalComment comment) {
        issue(comment.number).comments.remove(comment);
        commentsById.remove(comment.id);
    }

    LocalComment comment(long commentId) {
        return Optional.ofNullable(commentsById.get(commentId))
                .filter(comment -> issue(comment.number).listed())
                .orElseThrow(HttpRefusal::notFound);
    }

    public void report(String commit, LocalCheck check) {
        checks.report(commit, check);
    }

    /** A person's squash merge. Closing keywords close their issues. */
    public synchronized void merge(LocalIssue pull) {
        var tip = tip(base).orElseThrow();
        var tree = git.run("merge-tree", "--write-tree", tip, pull.head);
        git.run(
                "update-ref",
                "refs/heads/" + base,
                git.run("commit-tree", tree, "-p", tip, "-m", pull.title + " (#" + pull.number + ")"));
        pull.merged = true;
        setOpen(pull, false);
        CLOSES.matcher(pull.body).results().forEach(closed -> setOpen(issue(Integer.parseInt(closed.group(1))), false));
        refsMoved();
    }

    /** Whatever the daemon has posted or created twice. */
    public List<String> duplicates() {
        var made = new ArrayList<String>();
        for (var issue : issues) {
            if (issue.author.equals(BOT)) {
                made.add("opened " + issue.title + " " + issue.branch);
            }
            issue.comments.stream()
                    .filter(comment -> comment.author.equals(BOT))
                    .map(comment ->
                            PinnedCodec.isPinned(comment.body) ? "the pinned state" : Markers.stripped(comment.body))
                    .forEach(said -> made.add("said on #" + issue.number + ": " + said));
        }
        var seen = new HashSet<String>();
        return made.stream().filter(thing -> !seen.add(thing)).toList();
    }

    /** Unknown at the first asking after either end has moved, as on GitHub. */
    synchronized Optional<Boolean> mergeable(LocalIssue pull) {
        var ends = List.of(tip(base).orElse(""), pull.head);
        var known = Optional.ofNullable(mergeable.get(ends)).filter(answer -> pull.open);
        if (known.isEmpty() && pull.open) {
            // Exit status 1 is a conflict; a git too old to know gives another.
            mergeable.put(
                    ends,
                    git.command("merge-tree", "--write-tree", ends.get(0), ends.get(1))
                                    .run()
                                    .exit()
                            != 1);
        }
        return known;
    }

    private synchronized LocalComment append(
            LocalIssue issue, List<LocalComment> surface, String author, String body, String reviewState) {
        var comment = new LocalComment(newId(), issue.number, author, checked(body), now());
        comment.reviewState = reviewState;
        comment.commit = issue.head;
        surface.add(comment);
        commentsById.put(comment.id, comment);
        issue.updated = now();
        return comment;
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }

    private static String checked(String body) {
        HttpRefusal.unless(Text.length(body) <= PinnedCodec.LIMIT, "Validation Failed: body is too long");
        return body;
    }
}
