package orchestrator.demo;

import java.util.Map;
import java.util.regex.Pattern;

/** The short codes in our comments, as GitHub draws them. */
final class Emoji {
    private static final Pattern CODE = Pattern.compile(":([a-z_]+):");
    private static final Map<String, String> DRAWN = Map.ofEntries(
            Map.entry("memo", "📝"),
            Map.entry("microscope", "🔬"),
            Map.entry("test_tube", "🧪"),
            Map.entry("bell", "🔔"),
            Map.entry("eyes", "👀"),
            Map.entry("x", "❌"),
            Map.entry("speech_balloon", "💬"),
            Map.entry("gear", "⚙️"),
            Map.entry("wave", "👋"),
            Map.entry("checkered_flag", "🏁"));

    private Emoji() {}

    static String drawn(String text) {
        return CODE.matcher(text).replaceAll(code -> DRAWN.getOrDefault(code.group(1), code.group()));
    }
}
