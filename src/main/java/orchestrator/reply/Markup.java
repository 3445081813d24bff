package orchestrator.reply;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** Sees through the Markdown that models put around a marker, and tells that from a marker that is only quoted. */
final class Markup {
    private static final int MAX_CLOSING = 400;

    /** A heading or a bullet, then the keyword and its colon with any emphasis among them. */
    private static final Pattern MARKER = Pattern.compile(
            " {0,3}(?:#{1,6} |[-*] (?=\\W{0,4}(?:COMMAND|EXIT)))?([*_`]{0,4})([A-Za-z]{3,12})([*_`]{0,4}):([*_`]{0,4}+(?!\\S))?(.*)",
            Pattern.DOTALL);

    private static final Pattern FENCE = Pattern.compile(" {0,3}(?:`{3,}+|~{3,}+)[\\w-]*+\\s*+");
    private static final Pattern RESERVATION = Pattern.compile("(?i)^\\W*+(?:but|however|actually|wait)\\b|```");
    private static final Pattern OFFER = Pattern.compile("(?i)would you like|want me to|anything else|let me know");

    private Markup() {}

    /** What follows the keyword and its colon, if the line is that marker in any letter case. */
    static Optional<String> after(String keyword, String line) {
        var marker = MARKER.matcher(line);
        if (!marker.matches() || !marker.group(2).equalsIgnoreCase(keyword)) {
            return Optional.empty();
        }
        var rest = Text.trim(marker.group(5));
        int closed = marker.group(3).length()
                + requireNonNullElse(marker.group(4), "").length();
        var open = marker.group(1).substring(0, Math.max(0, marker.group(1).length() - closed));
        if (open.isEmpty()) {
            return Optional.of(rest);
        }
        var close = new StringBuilder(open).reverse().toString();
        var bare = rest.endsWith(close + ".") ? rest.substring(0, rest.length() - 1) : rest;
        if (bare.endsWith(close)) {
            return Optional.of(Text.trim(bare.substring(0, bare.length() - close.length())));
        }
        // Inline code that ends before the line does is a marker being talked about.
        return open.contains("`") ? Optional.empty() : Optional.of(rest.replaceFirst(Pattern.quote(close), ""));
    }

    /** The same for a marker of fixed words, which lose their own emphasis and a full stop. */
    static Optional<String> words(String keyword, String line) {
        return after(keyword, line)
                .map(rest ->
                        rest.replaceAll("[*`]|^_++|(?<!_)_++\\.?$|\\.$", "").strip());
    }

    static boolean is(String keyword, String words, String line) {
        return words(keyword, line)
                .filter(found -> found.matches("(?i)" + words))
                .isPresent();
    }

    /**
     * The text less each code fence that holds just one block, from its first line to its last. Beside a first line
     * that the writer put outside a fence, those inside one are quotations, and stay.
     */
    static String unfenced(String text, Predicate<String> first, Predicate<String> last) {
        var lines = Fences.lines(text);
        var kept = lines.stream().map(Fences.Line::text).collect(Collectors.toCollection(ArrayList::new));
        var filled = IntStream.range(0, kept.size())
                .filter(i -> !kept.get(i).isBlank())
                .toArray();
        int opener = -1;
        for (int n = 0; n + 1 < filled.length; n++) {
            var line = lines.get(filled[n]);
            var next = kept.get(filled[n + 1]);
            if (opener < 0 && !line.fenced() && first.test(line.text())) {
                return text;
            }
            if (opener < 0
                    && FENCE.matcher(kept.get(filled[n])).matches()
                    && lines.get(filled[n + 1]).fenced()
                    && first.test(next)) {
                opener = filled[n];
            } else if (opener >= 0 && last.test(line.text()) && next.strip().equals(fenceOf(kept.get(opener)))) {
                kept.set(opener, "");
                kept.set(filled[n + 1], "");
                opener = -1;
            }
        }
        return String.join("\n", kept);
    }

    /** Whether what follows a marker is at most a courtesy, and neither takes it back nor asks for a decision. */
    static boolean onlyCloses(String rest) {
        var text = Text.trim(rest);
        return text.length() <= MAX_CLOSING
                && !RESERVATION.matcher(text).find()
                && (!text.contains("?") || OFFER.matcher(text).find());
    }

    static String text(List<Fences.Line> lines) {
        return Text.between(lines.stream().map(Fences.Line::text).toList());
    }

    private static String fenceOf(String opener) {
        return opener.replaceAll("[^`~]", "");
    }
}
