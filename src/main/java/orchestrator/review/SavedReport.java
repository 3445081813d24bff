package orchestrator.review;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import orchestrator.state.Shapes;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * A developer's report that is not on the pull request yet: its text, or the place where it already stands.
 *
 * @param watermarks what the original daemon marks read once the report is posted; we do that when the run ends
 * @param spends likewise, its bookkeeping
 * @param sha set when the original has bound the report to a commit
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SavedReport(
        String receipt,
        int revision,
        @Nullable Mode mode,
        Label route,
        String requirements,
        List<List<JsonNode>> watermarks,
        List<List<JsonNode>> spends,
        @Nullable String report,
        @Nullable Integer locationPr,
        @Nullable Long locationComment,
        @Nullable String content,
        @Nullable Integer pr,
        @Nullable String sha) {
    private static final Pattern BOOKKEEPING =
            Pattern.compile("last_action_comment_id|pr_last_\\w+|user_content_hash|review_round|pending_fix_\\w+"
                    + "|fixing_round_settled|conflict_(settled|preamble)_\\w+|docs_settled_sha");

    public enum Mode {
        PUBLISH,
        VERIFY
    }

    public SavedReport {
        Shapes.present(receipt, route, requirements);
        Shapes.require(receipt.matches("[\\w.-]{1,128}")
                && revision > 0
                && (mode == Mode.VERIFY ? content != null : report != null));
        Shapes.require(Stream.concat(watermarks.stream(), spends.stream())
                .allMatch(pair -> pair.size() == 2
                        && BOOKKEEPING.matcher(pair.get(0).asText()).matches()));
    }

    /** Whether the posted report is this one. */
    public boolean became(PostedReport posted) {
        boolean sameText = mode == Mode.VERIFY
                ? posted.content().equals(content) && Objects.equals(locationComment, posted.locationComment())
                : posted.content().equals(Digest.sha256(requireNonNull(report))) && posted.locationComment() != null;
        return sameText
                && posted.revision() == revision
                && posted.sha().equals(sha)
                && posted.requirements().equals(requirements);
    }

    /** Marks as read the feedback that the report answers. */
    public Change markedRead() {
        return Change.each(
                watermarks.stream()
                        .filter(pair -> pair.get(1).isIntegralNumber())
                        .toList(),
                pair -> Change.raise(
                        Key.of(pair.get(0).asText(), Long.class), pair.get(1).longValue()));
    }

    /** Whether the report's own bookkeeping counts the round that it ends. */
    boolean countsRound() {
        return spends.stream()
                .anyMatch(pair -> ReviewState.isRoundKey(pair.get(0).asText()));
    }

    /** What was put off until the report is on the pull request. */
    Change oncePosted() {
        return markedRead()
                .and(PinnedState.Patch.ofPairs(Stream.concat(
                                watermarks.stream().filter(pair -> pair.get(1).isTextual()), spends.stream())
                        .map(Json::tree)));
    }

    /** The same report, as the answer to other requirements. */
    SavedReport answering(String others) {
        return new SavedReport(
                receipt,
                revision,
                mode,
                route,
                others,
                watermarks,
                spends,
                report,
                locationPr,
                locationComment,
                content,
                pr,
                sha);
    }
}
