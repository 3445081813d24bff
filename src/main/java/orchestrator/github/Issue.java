package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import orchestrator.text.Json;

/**
 * An issue, or a pull request as the issue lists show it.
 *
 * @param comments how many it has
 * @param blockers how many open issues it is marked as blocked by; an older server knows of none
 */
public record Issue(
        long id,
        int number,
        String title,
        String body,
        Author author,
        boolean open,
        List<String> labels,
        boolean pullRequest,
        int comments,
        int blockers,
        Instant createdAt,
        Instant updatedAt) {
    static Issue of(JsonNode json) {
        return new Issue(
                json.path("id").asLong(),
                json.required("number").asInt(),
                Json.text(json, "title"),
                Json.text(json, "body"),
                Author.of(json),
                !json.required("state").asText().equals("closed"),
                labelNames(json.path("labels")),
                json.hasNonNull("pull_request"),
                json.path("comments").asInt(),
                json.path("issue_dependencies_summary").path("blocked_by").asInt(),
                Comment.time(json, "created_at"),
                Comment.time(json, "updated_at"));
    }

    static List<String> labelNames(JsonNode labels) {
        return Json.items(labels)
                .map(label -> label.isTextual() ? label.asText() : Json.text(label, "name"))
                .toList();
    }

    /** As a listing keeps it: enough of the body to tell that it has changed. */
    public Issue abridged() {
        return new Issue(
                id,
                number,
                title,
                Abridgement.stub(body),
                author,
                open,
                labels,
                pullRequest,
                comments,
                blockers,
                createdAt,
                updatedAt);
    }

    public Issue withLabels(List<String> now) {
        return new Issue(
                id, number, title, body, author, open, now, pullRequest, comments, blockers, createdAt, updatedAt);
    }
}
