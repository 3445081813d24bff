package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import orchestrator.text.Json;

/**
 * Where on a pull request's diff an inline comment stands.
 *
 * @param firstLine 0 for a comment on the whole file, as is the last line
 * @param outdated the lines have changed since, so they count in the commit that was commented on
 * @param hunk the diff down to the last line
 * @param thread the id of the thread's first comment
 */
public record Place(
        String path,
        int firstLine,
        Side firstSide,
        int lastLine,
        Side lastSide,
        boolean outdated,
        String hunk,
        long thread) {
    /** Whether a line is counted in the file before the change or after it. */
    public enum Side {
        OLD,
        NEW
    }

    static Optional<Place> of(JsonNode json) {
        if (!json.hasNonNull("path")) {
            return Optional.empty();
        }
        boolean wholeFile = Json.text(json, "subject_type").equals("file");
        var era = json.path("line").isInt() ? "" : "original_";
        int last = wholeFile ? 0 : json.path(era + "line").asInt();
        var side = side(json, "side", Side.NEW);
        return Optional.of(new Place(
                Json.text(json, "path"),
                wholeFile ? 0 : json.path(era + "start_line").asInt(last),
                side(json, "start_side", side),
                last,
                side,
                last > 0 && !era.isEmpty(),
                Json.text(json, "diff_hunk"),
                json.path("in_reply_to_id").asLong(json.path("id").asLong())));
    }

    private static Side side(JsonNode json, String member, Side otherwise) {
        return switch (Json.text(json, member)) {
            case "LEFT" -> Side.OLD;
            case "RIGHT" -> Side.NEW;
            default -> otherwise;
        };
    }
}
