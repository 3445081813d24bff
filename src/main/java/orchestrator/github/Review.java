package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import orchestrator.text.Json;

/** A review of a pull request at one commit. */
public record Review(Comment summary, State state, String commit) {
    public enum State {
        APPROVED,
        CHANGES_REQUESTED,
        COMMENTED,
        DISMISSED,
        /** Pending, or a state that GitHub has added since. */
        OTHER
    }

    static Review of(JsonNode json) {
        return new Review(
                Comment.of(json),
                Json.read(json.path("state"), State.class).orElse(State.OTHER),
                Json.text(json, "commit_id"));
    }
}
