package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import orchestrator.text.Json;

/**
 * A pull request.
 *
 * @param base the branch that it is to be merged into, which a person can change
 * @param head the commit at its tip
 * @param fork whether its branch lives in another repository
 * @param mergeable empty while GitHub is working it out
 * @param hasInlineComments false only when GitHub says that it has none, which a listing does not
 */
public record PullRequest(
        int number,
        State state,
        String body,
        String base,
        String branch,
        String head,
        boolean fork,
        Optional<Boolean> mergeable,
        MergeState mergeState,
        boolean draft,
        boolean hasInlineComments) {
    /** GitHub's `mergeable_state`. It names one obstacle, though there may be several. */
    public enum MergeState {
        CLEAN,
        /** It conflicts with its base. */
        DIRTY,
        /** The base requires branches to be up to date, and this one is not. */
        BEHIND,
        /** A review, a check or another rule's demand is missing. */
        BLOCKED,
        DRAFT,
        /** It can be merged, though a check has not passed. */
        UNSTABLE,
        /** Not worked out yet, not in a listing, or of no concern to us. */
        UNKNOWN
    }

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
                Json.text(json.path("base"), "ref"),
                Json.text(head, "ref"),
                Json.text(head, "sha"),
                !head.path("repo")
                        .path("id")
                        .equals(json.path("base").path("repo").path("id")),
                Optional.of(json.path("mergeable")).filter(JsonNode::isBoolean).map(JsonNode::booleanValue),
                Json.read(json.path("mergeable_state"), MergeState.class).orElse(MergeState.UNKNOWN),
                json.path("draft").asBoolean()
                        || Json.text(json, "mergeable_state").equals("draft"),
                json.path("review_comments").asInt(1) != 0);
    }

    public boolean open() {
        return state == State.OPEN;
    }

    public PullRequest at(String pushed) {
        return new PullRequest(
                number,
                state,
                body,
                base,
                branch,
                pushed,
                fork,
                Optional.empty(),
                MergeState.UNKNOWN,
                draft,
                hasInlineComments);
    }
}
