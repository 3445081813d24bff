package orchestrator.github;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The values that this process has written in the last minute, and the rule that tells lag from a person's change. */
final class RecentWrites {
    /** A reading that may be lag or a person's doing is a person's once it has lasted this long. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Shorter, since a write that got no answer has most often not been made, and its retry waits for this. */
    private static final Duration PATIENCE_UNANSWERED = Duration.ofSeconds(3);

    private static final Duration LONGEST_LAG = Duration.ofMinutes(1);

    enum Kind {
        NEW_ISSUE,
        NEW_PULL,
        COMMENT,
        LABELS,
        STATE,
        DESCRIPTION,
        TIP,
        /** Something that we asked GitHub to create, and heard no answer. */
        UNANSWERED
    }

    /**
     * Something on GitHub that has a value.
     *
     * @param number its issue or pull request; 0 for a branch
     * @param name a comment's id, a branch's name or a text's digest; otherwise empty
     */
    record Field(Kind kind, int number, String name) {
        Field(Kind kind, int number) {
            this(kind, number, "");
        }
    }

    /** The span, by GitHub's clock, in which a write was made. */
    record Span(Instant earliest, Instant latest) {
        static final Span UNKNOWN = new Span(Instant.MIN, Instant.MAX);

        static Span at(Instant stamp) {
            return new Span(stamp, stamp);
        }
    }

    private record Write(String value, Set<String> replaced, Span span, Instant at) {}

    private final Clock clock;
    private final Map<Field, Write> writes;
    private final Map<Field, String> lastRead;

    RecentWrites(Clock clock) {
        this.clock = clock;
        writes = expiring(clock, LONGEST_LAG);
        lastRead = expiring(clock, LONGEST_LAG);
    }

    static <K, V> Map<K, V> expiring(Clock clock, Duration life) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
                .expireAfterWrite(life)
                .<K, V>build()
                .asMap();
    }

    /** Remembers a value that a write of ours may be about to replace. */
    void read(Field field, String value) {
        lastRead.put(field, value);
    }

    void wrote(Field field, String value, Span span, String... replaced) {
        writes.compute(field, (same, earlier) -> {
            var old = new HashSet<>(List.of(replaced));
            Optional.ofNullable(lastRead.get(field)).ifPresent(old::add);
            if (earlier != null) {
                old.addAll(earlier.replaced);
                old.add(earlier.value);
            }
            return new Write(value, old, span, clock.instant());
        });
    }

    boolean wroteAfter(Field field, Instant time) {
        var write = writes.get(field);
        return write != null && time.isBefore(write.span.earliest);
    }

    /** Whether the field had this value before our writes, and not after the last. */
    boolean replaced(Field field, String value) {
        var write = writes.get(field);
        return write != null && !write.value.equals(value) && write.replaced.contains(value);
    }

    Stream<Field> fields(Kind kind) {
        return writes.keySet().stream().filter(field -> field.kind == kind);
    }

    /** Times of update tie within a second, and then an earlier value is known only by its content. */
    Verdict judge(Field field, Supplier<String> shown, Instant updatedAt) {
        var write = writes.get(field);
        if (write == null || updatedAt.isAfter(write.span.latest) || write.value.equals(shown.get())) {
            return Verdict.BELIEVE;
        }
        if (updatedAt.isBefore(write.span.earliest)) {
            return lagging(field);
        }
        if (!write.replaced.contains(shown.get())) {
            return Verdict.BELIEVE;
        }
        // A person may put a label back within the second, but not a comment's whole text.
        return field.kind == Kind.COMMENT ? lagging(field) : doubtful(field);
    }

    /** For a reading that lacks our write, and that nobody can have brought about. */
    Verdict lagging(Field field) {
        return writes.containsKey(field) && doubtful(field) == Verdict.BELIEVE ? Verdict.GIVE_UP : doubtful(field);
    }

    /** For a reading that lacks our write, perhaps because a person has undone it. */
    Verdict doubtful(Field field) {
        var write = writes.get(field);
        var patience = field.kind == Kind.UNANSWERED ? PATIENCE_UNANSWERED : PATIENCE;
        return write != null && write.at.plus(patience).isAfter(clock.instant()) ? Verdict.READ_AGAIN : Verdict.BELIEVE;
    }
}
