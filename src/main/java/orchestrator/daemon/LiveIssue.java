package orchestrator.daemon;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.engine.Resting;
import orchestrator.github.Issue;
import orchestrator.github.RateLimited;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one issue between its passes, and so when the next is due. It is memory only: a restart reads
 * everything once. Its scheduler's lock guards it.
 */
final class LiveIssue {
    private static final int MAX_DOUBTS = 3;

    final int number;

    /** Reasons to wake it that came while it was busy, to be asked of it once it rests. */
    final Set<Predicate<Issue>> wanted = new HashSet<>();

    private final Duration tick;
    private Resting resting = new Resting(Optional.empty(), Set.of(), Optional.empty(), false);
    private Optional<Issue> listed = Optional.empty();
    private Instant lastPass = Instant.EPOCH;
    private Instant retryAt = Instant.EPOCH;
    private int retries;
    private int failures;
    private int doubts;
    private long closesListed;
    private long closesPassed;
    private long closesAtStart;
    private boolean retryDue;
    private boolean listedSinceStart;
    private @Nullable Future<?> timer;

    LiveIssue(int number, Duration tick) {
        this.number = number;
        this.tick = tick;
    }

    /** Notes a listing's row. False when the last pass saw exactly this, so our own writes are no change. */
    boolean list(Issue row) {
        if (resting.issue()
                .filter(seen -> seen.updatedAt().isAfter(row.updatedAt()))
                .isPresent()) {
            return false;
        }
        listed = Optional.of(row);
        listedSinceStart = true;
        doubts = 0;
        closesListed += row.open() ? 0 : 1;
        return hasNews();
    }

    void begin(Instant now) {
        setTimer(null);
        closesAtStart = closesListed;
        listedSinceStart = false;
        retryDue = !now.isBefore(retryAt);
        lastPass = now;
    }

    /** Notes how a pass ended, and gives the time of the next, if one is due by itself. */
    Optional<Instant> rest(Resting left, Instant now) {
        resting = left;
        completed();
        if (!left.retry()) {
            retries = 0;
        } else if (retryDue) {
            retryAt = now.plus(tick.multipliedBy(1L << Math.min(4, retries++)));
        }
        return Stream.of(left.wakeAt(), Optional.of(retryAt).filter(time -> left.retry()), doubt(now))
                .flatMap(Optional::stream)
                .min(Comparator.naturalOrder());
    }

    /** The pass ended at rest or in the queue for a slot, and either way its guards have been asked. */
    void completed() {
        failures = 0;
        closesPassed = Math.max(closesPassed, closesAtStart);
    }

    /** Notes a failed pass, and gives the time of the next. */
    Instant fail(Throwable failure, Instant now) {
        var backoff = now.plusMillis(250L << Math.min(20, failures++));
        // Even a rate limit is looked at each tick: that sends nothing, and the token may have been replaced.
        return Collections.min(
                List.of(failure instanceof RateLimited limited ? limited.until() : backoff, now.plus(tick)));
    }

    /** Whether a row that was listed during the pass shows something that the pass did not see. */
    boolean overtaken() {
        return listedSinceStart && hasNews();
    }

    boolean urgent() {
        return listed.filter(row -> LabelLook.urgent(row.labels())).isPresent();
    }

    boolean sawClosed() {
        return closesListed > closesPassed;
    }

    /** How many closes have been listed, if the last is one that no pass is about to record. */
    OptionalLong unrecordedCloses() {
        return sawClosed() && (closesListed > closesAtStart || failures > 0)
                ? OptionalLong.of(closesListed)
                : OptionalLong.empty();
    }

    /** Forgets that many closes, which GitHub now has on record. True when a pass has yet to see the outcome. */
    boolean closesRecorded(long closes) {
        boolean news = hasNews();
        closesPassed = Math.max(closesPassed, closes);
        return news;
    }

    /** Whether it is worth keeping in mind after its pass. */
    boolean live() {
        return matches(issue -> Label.of(issue.labels())
                .filter(label -> issue.open() ? !label.ended() : label == Label.DISCUSSION)
                .isPresent());
    }

    boolean matches(Predicate<Issue> condition) {
        return resting.issue().filter(condition).isPresent();
    }

    Set<Integer> watching() {
        return resting.watching();
    }

    Instant lastPass() {
        return lastPass;
    }

    boolean retryDue() {
        return retryDue;
    }

    int failures() {
        return failures;
    }

    void setTimer(@Nullable Future<?> next) {
        if (timer != null) {
            timer.cancel(false);
        }
        timer = next;
    }

    private boolean hasNews() {
        return (sawClosed() && matches(Issue::open))
                || listed.filter(row -> !matches(
                                seen -> seen.equals(row) || seen.updatedAt().isAfter(row.updatedAt())))
                        .isPresent();
    }

    /** GitHub's servers lag behind each other, so "gone", or a reading older than the list's row, is read again. */
    private Optional<Instant> doubt(Instant now) {
        boolean sound = matches(seen ->
                listed.filter(row -> row.updatedAt().isAfter(seen.updatedAt())).isEmpty());
        doubts = sound ? 0 : doubts + 1;
        return sound || doubts > MAX_DOUBTS ? Optional.empty() : Optional.of(now.plusMillis(125L << (3 * doubts - 1)));
    }
}
