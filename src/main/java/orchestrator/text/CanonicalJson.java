package orchestrator.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** JSON byte for byte as the stored formats fix it: ASCII only, keys by code point, shortest floats. */
public final class CanonicalJson {

    private final StringBuilder out = new StringBuilder();
    private final String gap;

    private CanonicalJson(String gap) {
        this.gap = gap;
    }

    /** With a space after each comma and colon, as in pinned state and event records. */
    public static String spaced(JsonNode node) {
        return new CanonicalJson(" ").write(node).out.toString();
    }

    public static String compact(JsonNode node) {
        return new CanonicalJson("").write(node).out.toString();
    }

    public static String quoted(String text) {
        return new CanonicalJson("").string(text).out.toString();
    }

    private CanonicalJson write(JsonNode node) {
        if (node.isObject()) {
            out.append('{');
            each(
                    node.properties().stream()
                            .sorted(Map.Entry.comparingByKey(CanonicalJson::byCodePoint))
                            .toList(),
                    member -> {
                        string(member.getKey()).out.append(':').append(gap);
                        write(member.getValue());
                    });
            out.append('}');
        } else if (node.isArray()) {
            out.append('[');
            each(node, this::write);
            out.append(']');
        } else if (node.isTextual()) {
            string(node.textValue());
        } else {
            out.append(node.isFloatingPointNumber() ? decimal(node.doubleValue()) : node.asText());
        }
        return this;
    }

    private <T> void each(Iterable<T> items, Consumer<T> writer) {
        var separator = "";
        for (T item : items) {
            out.append(separator);
            writer.accept(item);
            separator = "," + gap;
        }
    }

    private CanonicalJson string(String text) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int shortForm = "\"\\\n\r\t\b\f".indexOf(c);
            if (shortForm >= 0) {
                out.append('\\').append("\"\\nrtbf".charAt(shortForm));
            } else if (c < 0x20 || c > 0x7e) {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
        return this;
    }

    /** String.compareTo goes by UTF-16 units, which puts emoji before the end of the basic plane. */
    private static int byCodePoint(String a, String b) {
        int same = 0;
        while (same < a.length() && same < b.length() && a.charAt(same) == b.charAt(same)) {
            same++;
        }
        return same < a.length() && same < b.length()
                ? a.codePointAt(same) - b.codePointAt(same)
                : a.length() - b.length();
    }

    private static String decimal(double value) {
        // Java 17's Double.toString is not always the shortest form; Jackson's is.
        var shortest = NumberOutput.toString(value, true);
        if (value == 0 || !Double.isFinite(value)) {
            return shortest;
        }
        var digits = new BigDecimal(shortest).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= -4 && exponent < 16) {
            return digits.toPlainString() + (digits.scale() > 0 ? "" : ".0");
        }
        return digits.scaleByPowerOfTen(-exponent).toPlainString() + String.format(Locale.ROOT, "e%+03d", exponent);
    }
}
