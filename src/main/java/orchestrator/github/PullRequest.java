package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import orchestrator.text.Json;

/**
 * A pull request.
 *
 * @param head the commit at its tip
 * @param fork whether its branch lives in another repository
 * @param mergeable empty while GitHub is working it out
 * @param hasInlineComments false only when GitHub says that it has none, which a listing does not
 */
public record PullRequest(
        int number,
        State state,
        String body,
        String branch,
        String head,
        boolean fork,
        Optional<Boolean> mergeable,
        boolean hasInlineComments) {
    public enum State {
        OPEN,
        MERGED,
        CLOSED
    }

    static PullRequest of(JsonNode json) {
        var head = json.required("head");
        var closed = json.hasNonNull("merged_at") ? State.MERGED : State.CLOSED;
        return new PullRequest(
                json.required("number").asInt(),
                json.required("state").asText().equals("closed") ? closed : State.OPEN,
                Json.text(json, "body"),
                Json.text(head, "ref"),
                Json.text(head, "sha"),
                !head.path("repo")
                        .path("id")
                        .equals(json.path("base").path("repo").path("id")),
                Optional.of(json.path("mergeable")).filter(JsonNode::isBoolean).map(JsonNode::booleanValue),
                json.path("review_comments").asInt(1) != 0);
    }

    public boolean open() {
        return state == State.OPEN;
    }

    public PullRequest at(String pushed) {
        return new PullRequest(number, state, body, branch, pushed, fork, Optional.empty(), hasInlineComments);
    }
}
