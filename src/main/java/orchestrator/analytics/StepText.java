package orchestrator.analytics;

import com.fasterxml.jackson.databind.JsonNode;
import java.text.Normalizer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Colours;
import orchestrator.text.Json;

/** A step's content as a person reads it. Tools' input and results are stored as JSON, which hides line breaks and accents. */
public final class StepText {
    private static final Pattern CUT_JSON =
            Pattern.compile("(\\[?\\{|\\[)\"[^\\n]*\\n\\.\\.\\.\\[\\d+ chars elided]\\.\\.\\.\\n[^\\n]*[]}]");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|[nrt\"\\\\/])");

    /**
     * One value.
     *
     * @param label the member that held it; empty for plain text
     */
    public record Piece(String label, String text) {
        @Override
        public String toString() {
            return label.isEmpty() ? text : label + ": " + text;
        }
    }

    private StepText() {}

    public static List<Piece> of(boolean ofATool, String content) {
        if (ofATool && (content.startsWith("{") || content.startsWith("["))) {
            var json = Json.parse(content);
            if (!json.isEmpty() && !content.contains("\n")) {
                return pieces("", json).toList();
            }
            if (CUT_JSON.matcher(content).matches()) {
                return List.of(new Piece("", plain(unescaped(content))));
            }
        }
        return List.of(new Piece("", plain(content)));
    }

    /** Without colour codes, and with each accented letter spelt one way. */
    public static String plain(String text) {
        return Normalizer.normalize(Colours.stripped(text), Normalizer.Form.NFC);
    }

    private static Stream<Piece> pieces(String label, JsonNode node) {
        if (Json.text(node, "type").equals("text") && node.has("text")) {
            return pieces(label.equals("content") ? "" : label, node.path("text"));
        }
        if (node.isObject()) {
            return node.propertyStream().flatMap(member -> pieces(member.getKey(), member.getValue()));
        }
        if (node.isArray()) {
            return node.valueStream().flatMap(item -> pieces(label, item));
        }
        return node.isNull() ? Stream.empty() : Stream.of(new Piece(label, plain(node.asText())));
    }

    /** JSON that lost its middle no longer parses. */
    private static String unescaped(String json) {
        return ESCAPE.matcher(json)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        Json.parse('"' + escape.group() + '"').asText()));
    }
}
