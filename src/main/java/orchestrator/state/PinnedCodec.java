package orchestrator.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The bytes of the pinned comment: the hidden state, and after it the status that people see. */
public final class PinnedCodec {
    /** The most characters that GitHub takes in a comment. */
    public static final int LIMIT = 65_536;

    public static final String OPENING = "<!--orchestrator-state";

    private static final String CLOSING = "-->";

    private static final Pattern BEFORE_STATUS = Pattern.compile(CLOSING + "\\s*+" + Markers.STATUS);

    private PinnedCodec() {}

    public static String render(PinnedState state) {
        var json = CanonicalJson.spaced(state.json());
        var escaped = OPENING + " " + json.replace(CLOSING, "--\\u003e") + CLOSING;
        return escaped.length() <= LIMIT ? escaped : OPENING + " " + json + CLOSING;
    }

    /** The state with its status. When room is short the status loses its last paragraphs, or all of them. */
    public static String render(PinnedState state, String status) {
        var hidden = render(state);
        var opening = hidden + "\n" + Markers.STATUS + "\n\n";
        int room = LIMIT - opening.length();
        var shown = status.length() <= room ? status : firstParagraphs(status, room);
        return shown.isEmpty() || hidden.indexOf(CLOSING) < hidden.length() - CLOSING.length()
                ? hidden
                : opening + shown;
    }

    /** What people see of the body; empty when it has no status. */
    public static String status(String body) {
        return beforeStatus(body)
                .map(found -> Text.trim(body.substring(found.end())).replace("\r\n", "\n"))
                .orElse("");
    }

    /** Whether the body is a pinned comment's, sound or corrupt. Only our own account's counts. */
    public static boolean isPinned(String body) {
        return payload(body).isPresent();
    }

    /** Empty when the comment is corrupt. */
    public static Optional<PinnedState> parse(String body) {
        return payload(body)
                .map(Json::parse)
                .filter(JsonNode::isObject)
                .map(json -> new PinnedState((ObjectNode) json));
    }

    private static String firstParagraphs(String status, int room) {
        // A fold is kept whole or not at all.
        int fold = status.indexOf("\n\n<details>");
        return status.substring(0, Math.max(0, status.lastIndexOf("\n\n", fold < 0 ? room : Math.min(room, fold))));
    }

    /** A state with a status is always escaped. One that is not may hold anything, and ends the body. */
    private static Optional<MatchResult> beforeStatus(String body) {
        int end = body.indexOf(CLOSING);
        var found = BEFORE_STATUS.matcher(body).region(Math.max(0, end), body.length());
        return found.lookingAt() && !Text.trimEnd(body).endsWith("}" + CLOSING) ? Optional.of(found) : Optional.empty();
    }

    private static Optional<String> payload(String body) {
        var text = Text.trim(beforeStatus(body)
                .map(found -> body.substring(0, found.start() + CLOSING.length()))
                .orElse(body));
        if (!text.startsWith(OPENING) || !text.endsWith(CLOSING) || !Text.isSpace(text.charAt(OPENING.length()))) {
            return Optional.empty();
        }
        return Optional.of(Text.trim(text.substring(OPENING.length(), text.length() - CLOSING.length())))
                .filter(payload -> (payload.startsWith("{") && payload.endsWith("}")) || !payload.contains(CLOSING));
    }
}
