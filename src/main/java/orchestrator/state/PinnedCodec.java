package orchestrator.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The bytes of the pinned comment. */
public final class PinnedCodec {
    /** The most characters that GitHub takes in a comment. */
    public static final int LIMIT = 65_536;

    public static final String OPENING = "<!--orchestrator-state";

    private static final String CLOSING = "-->";

    private PinnedCodec() {}

    public static String render(PinnedState state) {
        var json = CanonicalJson.spaced(state.json());
        var escaped = OPENING + " " + json.replace(CLOSING, "--\\u003e") + CLOSING;
        return escaped.length() <= LIMIT ? escaped : OPENING + " " + json + CLOSING;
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

    private static Optional<String> payload(String body) {
        var text = Text.trim(body);
        if (!text.startsWith(OPENING) || !text.endsWith(CLOSING) || !Text.isSpace(text.charAt(OPENING.length()))) {
            return Optional.empty();
        }
        return Optional.of(Text.trim(text.substring(OPENING.length(), text.length() - CLOSING.length())))
                .filter(payload -> (payload.startsWith("{") && payload.endsWith("}")) || !payload.contains(CLOSING));
    }
}
