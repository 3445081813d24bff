package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.text.Json;

/**
 * Spares a start one request for each pull request that only waits. GitHub's answer embeds the repository's counts, so its
 * ETag seldom outlasts a restart, even when the pull request itself is as it was.
 */
final class UnchangedPulls {
    private record Listed(Instant updatedAt, String basePath) {}

    private final Rest rest;
    private final Map<Integer, Listed> listed = new ConcurrentHashMap<>();

    UnchangedPulls(Rest rest) {
        this.rest = rest;
    }

    /** @param basePath where the tip of its base is asked for */
    void listed(Issue row, String basePath) {
        listed.put(row.number(), new Listed(row.updatedAt(), basePath));
    }

    /** Hears of each row that the watch finds changed. */
    Issue noted(Issue row) {
        listed.computeIfPresent(row.number(), (number, was) -> was.updatedAt.equals(row.updatedAt()) ? was : null);
        return row;
    }

    /** The last answer, if it came after the last change of the pull request and of its base. It is given only once. */
    Optional<JsonNode> take(int number) {
        return Optional.ofNullable(listed.remove(number))
                .flatMap(row -> rest.cached("/pulls/" + number)
                        .filter(pull -> pull.date().isAfter(row.updatedAt)
                                && rest.cached(row.basePath)
                                        .filter(base -> !base.date().isAfter(pull.date()))
                                        .isPresent())
                        .map(pull -> Json.parse(pull.body()))
                        .filter(pull -> Comment.time(pull, "updated_at").equals(row.updatedAt)));
    }
}
