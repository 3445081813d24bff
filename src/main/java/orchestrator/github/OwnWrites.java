package orchestrator.github;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.github.RecentWrites.Field;
import orchestrator.github.RecentWrites.Kind;
import orchestrator.github.RecentWrites.Span;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.text.Digest;
import orchestrator.text.Json;

/**
 * Makes readings show what this process has written. GitHub's servers lag behind each other, so a reading that still
 * shows what was there before our write is taken again. One that is newer than our write is believed at once.
 */
final class OwnWrites {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(25);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
    private static final int MAX_READINGS = 20;

    /** How far our estimate of GitHub's clock may be off: its times are whole seconds, and an answer takes a while. */
    private static final Duration CLOCK_ERROR = Duration.ofSeconds(2);

    private static final String OPEN = "open";
    private static final String CLOSED = "closed";

    /** Long enough for a burst of writes, and short enough to notice that a clock has been set. */
    private static final Duration STAMP_TRUSTED = Duration.ofMinutes(10);

    /** One moment by both clocks. */
    private record Stamp(Instant ours, Instant githubs) {}

    private final Clock clock;
    private final RecentWrites recent;
    private final Set<String> commentVersions;
    private final InstantSource byAnswers;
    private volatile Optional<Stamp> lastStamp = Optional.empty();

    /** The source tells GitHub's time roughly, for when we have written nothing lately. */
    OwnWrites(Clock clock, InstantSource byAnswers) {
        this.clock = clock;
        this.byAnswers = byAnswers;
        recent = new RecentWrites(clock);
        commentVersions = Collections.newSetFromMap(RecentWrites.expiring(clock, Duration.ofHours(1)));
    }

    // What we wrote

    /**
     * Sends a write that creates something. If no answer comes it may have landed, so its list is given time to show it.
     *
     * @param on the issue of a comment; 0 for an issue or a pull request
     */
    <T> T creating(int on, String body, Supplier<T> write) {
        try {
            return about(on, write);
        } catch (Unavailable e) {
            recent.wrote(new Field(Kind.UNANSWERED, on, Digest.sha256(body.strip())), "", Span.UNKNOWN);
            throw e;
        }
    }

    Comment commented(int on, Comment comment) {
        lastStamp = Optional.of(new Stamp(clock.instant(), comment.updatedAt()));
        commentVersions.add(version(comment));
        recent.wrote(field(on, comment.id()), version(comment), Span.at(comment.updatedAt()));
        return comment;
    }

    int createdIssue(int number) {
        recent.wrote(new Field(Kind.NEW_ISSUE, number), "", Span.UNKNOWN);
        return number;
    }

    int openedPull(int number, String branch) {
        recent.wrote(new Field(Kind.NEW_PULL, number, branch), "", Span.UNKNOWN);
        return createdIssue(number);
    }

    /** GitHub answers with the labels that the issue now wears, but not with the time. */
    List<String> addedOrRemoved(int number, String label, List<String> now) {
        var before = new ArrayList<>(now);
        if (!before.remove(label)) {
            before.add(label);
        }
        var time = githubTime();
        var span = new Span(time.minus(CLOCK_ERROR), time.plus(CLOCK_ERROR));
        recent.wrote(new Field(Kind.LABELS, number), joined(now), span, joined(before));
        return now;
    }

    void closed(int number, JsonNode answer) {
        recent.wrote(new Field(Kind.STATE, number), CLOSED, Span.at(updatedAt(answer)), OPEN);
    }

    void described(int number, JsonNode answer) {
        recent.wrote(
                new Field(Kind.DESCRIPTION, number),
                Digest.sha256(Json.text(answer, "body")),
                Span.at(updatedAt(answer)));
    }

    void pushed(String branch, String from, String to) {
        recent.wrote(tipOf(branch), to, Span.UNKNOWN, from);
    }

    /** Whether the comment stands as we wrote it. The watch does not take that for a change. */
    boolean has(Comment comment) {
        return commentVersions.contains(version(comment));
    }

    // Readings

    Issue issue(int number, Supplier<Issue> reading) {
        return settled(() -> about(number, reading), this::judge);
    }

    List<Issue> issues(Supplier<List<Issue>> reading) {
        return settled(reading, rows -> Verdict.worst(rows.stream().map(this::judge)));
    }

    /** A listing that must have every issue that we have just opened. */
    List<Issue> ownIssues(Supplier<List<Issue>> reading) {
        return settled(
                () -> issues(reading),
                rows -> Verdict.worst(recent.fields(Kind.NEW_ISSUE)
                                .filter(made -> rows.stream().noneMatch(row -> row.number() == made.number()))
                                .map(recent::doubtful))
                        .and(judgeUnanswered(0, rows, Issue::body)));
    }

    /** Whether the row is surely from before our write. A feed leaves it out, and tells of the issue once it changes. */
    boolean predates(Issue row) {
        return Stream.of(Kind.LABELS, Kind.STATE)
                        .anyMatch(kind -> recent.wroteAfter(new Field(kind, row.number()), row.updatedAt()))
                && judge(row) != Verdict.BELIEVE;
    }

    /** @param exists asks for one comment by its id */
    List<Comment> thread(int on, Supplier<List<Comment>> reading, LongPredicate exists) {
        var thread = settled(
                () -> about(on, reading),
                comments -> Verdict.worst(recent.fields(Kind.COMMENT)
                                .filter(written -> written.number() == on)
                                .map(written -> judge(written, comments, exists)))
                        .and(judgeUnanswered(on, comments, Comment::body)));
        // Only a version this young can tie with our edit of it.
        var young = githubTime().minus(RecentWrites.PATIENCE);
        thread.stream()
                .filter(comment -> comment.updatedAt().isAfter(young))
                .forEach(comment -> recent.read(field(on, comment.id()), version(comment)));
        return thread;
    }

    List<Comment> inlineComments(int on, Supplier<List<Comment>> reading) {
        return settled(() -> about(on, reading), comments -> judgeUnanswered(on, comments, Comment::body));
    }

    JsonNode pull(int number, Supplier<JsonNode> reading) {
        var pull = settled(() -> about(number, reading), this::judgePull);
        recent.read(new Field(Kind.DESCRIPTION, number), Digest.sha256(Json.text(pull, "body")));
        return pull;
    }

    List<JsonNode> pullsFrom(String branch, Supplier<List<JsonNode>> reading) {
        return settled(
                reading,
                rows -> Verdict.worst(Stream.concat(
                                rows.stream().map(this::judgePull),
                                recent.fields(Kind.NEW_PULL)
                                        .filter(made -> made.name().equals(branch)
                                                && rows.stream()
                                                        .noneMatch(row -> row.path("number")
                                                                        .asInt()
                                                                == made.number()))
                                        .map(recent::lagging)))
                        .and(judgeUnanswered(0, rows, row -> Json.text(row, "body"))));
    }

    Optional<String> tip(String branch, Supplier<Optional<String>> reading) {
        return settled(
                reading, tip -> pushedOver(branch, tip.orElse("")) ? recent.doubtful(tipOf(branch)) : Verdict.BELIEVE);
    }

    /** Whether we have just moved the branch away from this commit. */
    boolean pushedOver(String branch, String commit) {
        return recent.replaced(tipOf(branch), commit);
    }

    /** A request about an issue or a pull request. One that was deleted answers 410, so a 404 for a new one is lag. */
    <T> T about(int number, Supplier<T> request) {
        return unlessUnknownYet(request, () -> recent.lagging(new Field(Kind.NEW_ISSUE, number)));
    }

    /** A request about a comment, which a person may have deleted. */
    <T> T aboutComment(long id, Supplier<T> request) {
        return unlessUnknownYet(
                request,
                () -> Verdict.worst(recent.fields(Kind.COMMENT)
                        .filter(written -> written.name().equals(Long.toString(id)))
                        .map(recent::doubtful)));
    }

    /** A refusal changes nothing, so even a write may be sent again after one. */
    private <T> T unlessUnknownYet(Supplier<T> request, Supplier<Verdict> onNotFound) {
        return persist(() -> {
            try {
                return Optional.of(request.get());
            } catch (Refused refused) {
                if (refused.status() != 404 || believed(onNotFound.get())) {
                    throw refused;
                }
                return Optional.empty();
            }
        });
    }

    private <T> T settled(Supplier<T> reading, Function<T, Verdict> judge) {
        return persist(() -> Optional.of(reading.get()).filter(read -> believed(judge.apply(read))));
    }

    private static <T> T persist(Supplier<Optional<T>> attempt) {
        var pause = FIRST_PAUSE;
        for (int readings = 0; readings < MAX_READINGS; readings++) {
            var result = attempt.get();
            if (result.isPresent()) {
                return result.get();
            }
            Threads.sleep(pause);
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
        throw notShownYet();
    }

    private static boolean believed(Verdict verdict) {
        if (verdict == Verdict.GIVE_UP) {
            throw notShownYet();
        }
        return verdict == Verdict.BELIEVE;
    }

    private static Unavailable notShownYet() {
        return new Unavailable("GitHub does not show what we have just written yet");
    }

    private Verdict judge(Issue issue) {
        return recent.judge(new Field(Kind.LABELS, issue.number()), () -> joined(issue.labels()), issue.updatedAt())
                .and(recent.judge(
                        new Field(Kind.STATE, issue.number()), () -> issue.open() ? OPEN : CLOSED, issue.updatedAt()));
    }

    private Verdict judge(Field written, List<Comment> thread, LongPredicate exists) {
        long id = Long.parseLong(written.name());
        var shown = thread.stream().filter(comment -> comment.id() == id).findFirst();
        if (shown.isPresent()) {
            return recent.judge(written, () -> version(shown.get()), shown.get().updatedAt());
        }
        // A server that has a later comment has had ours, so somebody deleted it.
        var verdict =
                thread.stream().anyMatch(comment -> comment.id() > id) ? Verdict.BELIEVE : recent.doubtful(written);
        return verdict == Verdict.BELIEVE && exists.test(id) ? recent.lagging(written) : verdict;
    }

    private <T> Verdict judgeUnanswered(int on, List<T> rows, Function<T, String> body) {
        return Verdict.worst(recent.fields(Kind.UNANSWERED)
                .filter(sent -> sent.number() == on && recent.doubtful(sent) != Verdict.BELIEVE)
                .filter(sent -> rows.stream()
                        .noneMatch(row -> Digest.sha256(body.apply(row).strip()).equals(sent.name())))
                .map(recent::doubtful));
    }

    private Verdict judgePull(JsonNode pull) {
        int number = pull.path("number").asInt();
        return recent.judge(new Field(Kind.STATE, number), () -> Json.text(pull, "state"), updatedAt(pull))
                .and(recent.judge(
                        new Field(Kind.DESCRIPTION, number),
                        () -> Digest.sha256(Json.text(pull, "body")),
                        updatedAt(pull)));
    }

    Instant githubTime() {
        var now = clock.instant();
        return lastStamp
                .filter(stamp -> Duration.between(stamp.ours, now).abs().compareTo(STAMP_TRUSTED) < 0)
                .map(stamp -> stamp.githubs.plus(Duration.between(stamp.ours, now)))
                .orElseGet(byAnswers::instant);
    }

    private static Field field(int on, long comment) {
        return new Field(Kind.COMMENT, on, Long.toString(comment));
    }

    private static Field tipOf(String branch) {
        return new Field(Kind.TIP, 0, branch);
    }

    private static Instant updatedAt(JsonNode json) {
        return Comment.time(json, "updated_at");
    }

    private static String joined(List<String> labels) {
        return labels.stream().sorted().collect(joining("\n"));
    }

    private static String version(Comment comment) {
        return Digest.sha256(Long.toString(comment.id()), comment.updatedAt().toString(), comment.body());
    }
}
