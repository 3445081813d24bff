package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.text.Digest;
import org.jspecify.annotations.Nullable;

/**
 * A list sorted by last update, asked at one fixed URL so that its ETag holds. Timestamps tie within a second, and
 * rows can show up a little late, so rows near the cursor are compared by content.
 */
public final class Feed<T> {
    private static final int PAGE_SIZE = 50;
    private static final Duration OVERLAP = Duration.ofSeconds(10);

    /**
     * What one asking found.
     *
     * @param whole whether the rows are all that the list has
     */
    public record News<T>(List<T> changed, boolean whole) {}

    private record Seen(Instant updated, String digest) {}

    private final Rest rest;
    private final String path;
    private final Function<JsonNode, Optional<JsonNode>> relevant;
    private final Function<JsonNode, T> item;
    private final Map<Long, Seen> seen = new HashMap<>();
    private @Nullable Instant cursor;
    private String etag = "";
    private boolean tiedAcrossPages;

    Feed(Rest rest, String path, Function<JsonNode, Optional<JsonNode>> relevant, Function<JsonNode, T> item) {
        this.rest = rest;
        this.path = path;
        this.relevant = relevant;
        this.item = item;
    }

    /** The rows that changed since the last asking; the first time, the newest page. A failure forgets nothing. */
    public News<T> ask() {
        var first = rest.get(Rest.page(path, PAGE_SIZE, 1));
        if (!etag.isEmpty() && first.etag().equals(etag) && !tiedAcrossPages) {
            return new News<>(List.of(), false);
        }
        var rows = new LinkedHashMap<Long, JsonNode>();
        var answer = first;
        int pages = 1;
        while (collect(answer, rows) && cursor != null) {
            answer = rest.get(Rest.page(path, PAGE_SIZE, ++pages));
        }
        var changed = new ArrayList<T>();
        var floor = cursor == null ? Instant.EPOCH : cursor.minus(OVERLAP);
        rows.forEach((id, row) -> {
            var now = new Seen(Comment.time(row, "updated_at"), Digest.sha256(row.toString()));
            if (!now.equals(seen.put(id, now)) && !now.updated.isBefore(floor)) {
                relevant.apply(row).map(item).ifPresent(changed::add);
            }
        });
        boolean whole = cursor == null && !Rest.hasNext(first);
        // After a burst, a change in its last second may sit behind a first page that looks the same.
        tiedAcrossPages = (pages > 1 || cursor == null) && !whole && !changed.isEmpty();
        var newest = seen.values().stream()
                .map(Seen::updated)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        seen.values().removeIf(row -> row.updated.isBefore(newest.minus(OVERLAP)));
        cursor = newest;
        etag = first.etag();
        return new News<>(changed, whole);
    }

    /** Whether the page after this one may hold a change too. */
    private boolean collect(Connector.Answer answer, Map<Long, JsonNode> rows) {
        var page = Rest.rows(answer.json());
        page.forEach(row -> rows.putIfAbsent(row.required("id").asLong(), row));
        return !page.isEmpty()
                && (page.size() >= PAGE_SIZE || Rest.hasNext(answer))
                && (cursor == null
                        || !Comment.time(page.get(page.size() - 1), "updated_at")
                                .isBefore(cursor.minus(OVERLAP)));
    }
}
