package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import orchestrator.text.Json;
import orchestrator.text.Timestamps;

/**
 * A comment on an issue or a pull request, an inline comment, or a review's summary.
 *
 * @param place the file and line of an inline comment; otherwise empty
 */
public record Comment(long id, Author author, String body, Instant createdAt, Instant updatedAt, String place) {
    static Comment of(JsonNode json) {
        var created = time(json, json.has("submitted_at") ? "submitted_at" : "created_at");
        var line = json.path("line").isInt() ? json.path("line") : json.path("original_line");
        return new Comment(
                json.required("id").asLong(),
                Author.of(json),
                Json.text(json, "body"),
                created,
                json.has("updated_at") ? time(json, "updated_at") : created,
                Json.text(json, "path") + (line.isInt() ? ":" + line.asInt() : ""));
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
