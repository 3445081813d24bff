package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.stream.Stream;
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

    /** Each reviewer's last approval, request for changes or dismissal. A review that only comments changes neither. */
    public static Collection<Review> lastWords(Stream<Review> oldestFirst) {
        var latest = new LinkedHashMap<String, Review>();
        oldestFirst
                .filter(review -> review.state != State.COMMENTED && review.state != State.OTHER)
                .forEach(review -> latest.put(review.summary.author().login(), review));
        return latest.values();
    }

    static Review of(JsonNode json) {
        return new Review(
                Comment.of(json),
                Json.read(json.path("state"), State.class).orElse(State.OTHER),
                Json.text(json, "commit_id"));
    }
}
