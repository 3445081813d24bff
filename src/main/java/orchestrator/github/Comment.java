package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Optional;
import orchestrator.text.Json;
import orchestrator.text.Timestamps;

/**
 * A comment on an issue or a pull request, an inline comment, or a review's summary.
 *
 * @param place where an inline comment stands
 */
public record Comment(
        long id, Author author, String body, Instant createdAt, Instant updatedAt, Optional<Place> place) {
    static Comment of(JsonNode json) {
        var created = time(json, json.has("submitted_at") ? "submitted_at" : "created_at");
        return new Comment(
                json.required("id").asLong(),
                Author.of(json),
                Json.text(json, "body"),
                created,
                json.has("updated_at") ? time(json, "updated_at") : created,
                Place.of(json));
    }

    /** The id of the first comment of an inline comment's thread; 0 for any other comment. */
    public long thread() {
        return place.map(Place::thread).orElse(0L);
    }

    public Comment saying(String text) {
        return new Comment(id, author, text, createdAt, updatedAt, place);
    }

    /** The number of the issue or pull request that a comment is on; 0 when the row does not say. */
    static int issueNumber(JsonNode json) {
        var last = Json.text(json, json.has("issue_url") ? "issue_url" : "pull_request_url")
                .replaceFirst(".*/", "");
        return last.matches("\\d{1,9}") ? Integer.parseInt(last) : 0;
    }

    static Instant time(JsonNode json, String member) {
        return Timestamps.parse(Json.text(json, member)).orElse(Instant.EPOCH);
    }
}
