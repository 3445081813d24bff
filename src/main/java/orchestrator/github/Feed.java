package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.text.Digest;
import org.jspecify.annotations.Nullable;

/**
 * A list sorted by last update, asked at one fixed URL so that its ETag holds. Timestamps tie within a second, and
 * rows can show up late, so rows near the cursor are compared by content.
 */
public final class Feed<T> {
    private static final int PAGE_SIZE = 50;
    private static final int MAX_PAGES = 40;
    private static final Duration OVERLAP = Duration.ofSeconds(10);

    /**
     * What one asking found.
     *
     * @param whole false when the list has more that may be new: the first time, or after a very large burst
     */
    public record News<T>(List<T> changed, boolean whole) {}

    private record Seen(Instant updated, String digest) {}

    private final Rest rest;
    private final String path;
    private final Function<JsonNode, Optional<T>> item;
    private Map<Long, Seen> seen = Map.of();
    private @Nullable Instant cursor;
    private Instant newest = Instant.EPOCH;
    private String etag = "";

    /** After a burst, a change in its last seconds may sit behind a first page that looks the same. */
    private @Nullable Instant burstAt;

    /** The item is empty for a row that is of no concern. */
    Feed(Rest rest, String path, Function<JsonNode, Optional<T>> item) {
        this.rest = rest;
        this.path = path;
        this.item = item;
    }

    /** The rows that changed since the last asking; the first time, the newest page. A failure forgets nothing. */
    public News<T> ask() {
        var now = rest.githubTime();
        var first = rest.get(Rest.page(path, PAGE_SIZE, 1));
        if (!etag.isEmpty() && first.etag().equals(etag) && burstAt == null) {
            return new News<>(List.of(), true);
        }
        var floor = cursor == null ? Instant.EPOCH : cursor.minus(OVERLAP);
        var found = new HashMap<Long, Seen>();
        var changed = new ArrayList<T>();
        boolean anyChange = false;
        boolean more = true;
        int pages = 0;
        for (var answer = first; more && pages < (cursor == null ? 1 : MAX_PAGES); pages++) {
            answer = pages == 0 ? first : rest.pageAfter(answer, path, PAGE_SIZE, pages);
            var rows = Rest.rows(answer.json());
            more = !rows.isEmpty() && Rest.mayGoOn(answer, rows, PAGE_SIZE);
            for (var row : rows) {
                long id = row.required("id").asLong();
                var version = new Seen(Comment.time(row, "updated_at"), Digest.sha256(row.toString()));
                boolean old = version.updated.isBefore(floor);
                more &= !old;
                // The first page is always compared whole, so that a row may be as late as it likes.
                if (found.putIfAbsent(id, version) == null && !version.equals(seen.get(id)) && (pages == 0 || !old)) {
                    anyChange = true;
                    item.apply(row).ifPresent(changed::add);
                }
            }
        }
        if (anyChange && (pages > 1 || more)) {
            burstAt = now;
        } else if (burstAt != null && burstAt.plus(OVERLAP).isBefore(now)) {
            burstAt = null;
        }
        advance(found, now, pages > 1 && !more);
        etag = first.etag();
        return new News<>(changed, !more);
    }

    /** A row can slip between two pages while they are read, so after several the same stretch is read once more. */
    private void advance(Map<Long, Seen> found, Instant now, boolean readAgain) {
        var before = newest;
        // A row that is dated in the future must not hide the changes until then.
        newest = found.values().stream()
                .map(row -> row.updated.isAfter(now) ? now : row.updated)
                .reduce(newest, (one, other) -> one.isAfter(other) ? one : other);
        cursor = readAgain ? before : newest;
        seen = found;
    }
}
