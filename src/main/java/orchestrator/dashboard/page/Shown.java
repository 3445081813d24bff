package orchestrator.dashboard.page;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import orchestrator.dashboard.data.RunTally;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Text;

/** Numbers and names as people read them. A number that cannot be known is a dash. */
final class Shown {
    static final String NOTHING = "–";

    private Shown() {}

    static String dollars(double usd) {
        return usd > 0 && usd < 0.005 ? "<$0.01" : format("$%,.2f", usd);
    }

    /** How a cost is known. */
    static String basis(RunTally tally) {
        return dollars(tally.reportedUsd) + " reported, " + dollars(tally.estimatedUsd) + " estimated"
                + (tally.guessedUsd > 0 ? " (" + dollars(tally.guessedUsd) + " of it a guess)" : "");
    }

    static String count(double count) {
        return format("%,.0f", count);
    }

    static String count(long count, String noun) {
        return count((double) count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** Three digits and a suffix. */
    static String brief(double count) {
        int thousands = count < 999.5 ? 0 : Math.min(4, (int) (Math.log10(count / 0.9995) / 3));
        return Double.isFinite(count)
                ? BigDecimal.valueOf(count / Math.pow(1000, thousands))
                                .round(new MathContext(3))
                                .stripTrailingZeros()
                                .toPlainString()
                        + List.of("", "K", "M", "B", "T").get(thousands)
                : NOTHING;
    }

    static String percent(double share) {
        return format("%.0f%%", share * 100);
    }

    static String duration(double seconds) {
        long whole = Math.round(seconds);
        if (!Double.isFinite(seconds) || whole < 60) {
            return format("%.0f s", seconds);
        }
        if (whole < 3600) {
            return whole / 60 + " min";
        }
        return whole < 86_400
                ? whole / 3600 + " h " + whole % 3600 / 60 + " min"
                : whole / 86_400 + " d " + whole % 86_400 / 3600 + " h";
    }

    /** A wire name as words. */
    static String words(String name) {
        return name.isEmpty() ? "none" : name.replace('_', ' ');
    }

    static String event(String name) {
        var words = words(name.replaceFirst("^late_", "size_gate_"));
        return Text.head(words, 1).toUpperCase(Locale.ROOT) + Text.tail(words, Text.length(words) - 1);
    }

    static String value(JsonNode value) {
        return value.isTextual() ? value.asText() : CanonicalJson.spaced(value);
    }

    private static String format(String pattern, double value) {
        return Double.isFinite(value) ? String.format(Locale.US, pattern, value) : NOTHING;
    }
}
