package orchestrator.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the lines of Markdown that sit in a code fence. Doubt counts as fenced. */
public final class Fences {
    private static final Pattern OPENER = Pattern.compile(
            "((?:[ \\t]*+(?:[-+*]|\\d{1,9}[.)])[ \\t]){0,20}+[ \\t]*+)(`{3,}+(?!.*`)|~{3,}+).*", Pattern.DOTALL);

    private Fences() {}

    /** One line, without its line feed. */
    public record Line(String text, boolean fenced) {}

    /** The text with a fence that it leaves open closed, so that what follows it is not taken for code. */
    public static String closed(String text) {
        Predicate<String> whole =
                candidate -> !Lists.last(lines(candidate + "\n"), 1).get(0).fenced();
        var closers = text.lines()
                .map(OPENER::matcher)
                .filter(Matcher::matches)
                .map(opener -> "\n" + " ".repeat(opener.group(1).length()) + opener.group(2))
                .distinct();
        return Stream.concat(Stream.of(""), closers)
                .map(text::concat)
                .filter(whole)
                .findFirst()
                .orElse(text);
    }

    public static List<Line> lines(String text) {
        var lines = new ArrayList<Line>();
        String fence = null;
        var indent = "";
        boolean closable = true;
        for (var line : text.split("\n", -1)) {
            if (fence == null) {
                var opener = OPENER.matcher(line);
                if (opener.matches()) {
                    fence = opener.group(2);
                    indent = opener.group(1).replaceAll("[^\\t]", " ");
                }
                lines.add(new Line(line, fence != null));
                continue;
            }
            lines.add(new Line(line, true));
            closable &= line.isBlank() || line.startsWith(indent);
            char mark = fence.charAt(0);
            if (closable
                    && line.startsWith(indent)
                    && line.startsWith(fence, indent.length())
                    && line.strip().chars().allMatch(c -> c == mark)) {
                fence = null;
            }
        }
        return lines;
    }
}
