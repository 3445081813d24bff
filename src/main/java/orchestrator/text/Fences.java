package orchestrator.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the lines of Markdown that sit in a code fence. Doubt counts as fenced. */
public final class Fences {
    private static final Pattern OPENER = Pattern.compile(
            "((?:[ \\t]*+(?:[-+*]|\\d{1,9}[.)])[ \\t]){0,20}+[ \\t]*+)(`{3,}+(?!.*`)|~{3,}+).*", Pattern.DOTALL);

    private Fences() {}

    /** One line, without its line feed. */
    public record Line(String text, boolean fenced) {}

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
