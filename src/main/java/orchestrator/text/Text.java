package orchestrator.text;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The handling of text that the wire formats fix. Lengths count code points. */
public final class Text {
    /** Whitespace as the wire formats define it, which is neither strip()'s set nor trim()'s. */
    private static final String SPACE =
            "\t\n\013\f\r\034\035\036\037 \205\240\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";

    private Text() {}

    public static boolean isSpace(char c) {
        return SPACE.indexOf(c) >= 0;
    }

    public static String trim(String text) {
        int start = 0;
        while (start < text.length() && isSpace(text.charAt(start))) {
            start++;
        }
        return trimEnd(text.substring(start));
    }

    public static String trimEnd(String text) {
        int end = text.length();
        while (end > 0 && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(0, end);
    }

    public static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    public static String head(String text, int most) {
        return length(text) <= most ? text : text.substring(0, text.offsetByCodePoints(0, most));
    }

    public static String tail(String text, int most) {
        return length(text) <= most ? text : text.substring(text.offsetByCodePoints(text.length(), -most));
    }

    /** Keeps both ends of a long text and says how much is missing between them. */
    public static String cut(String text, int most) {
        int over = length(text) - most;
        return over <= 0
                ? text
                : head(text, most - most / 2) + "\n\n[... " + over + " characters cut ...]\n\n" + tail(text, most / 2);
    }

    public static String blockquote(String text) {
        return text.lines().map(line -> line.isEmpty() ? ">" : "> " + line).collect(joining("\n"));
    }

    /** A code block whose fence no line of the text can close. */
    public static String codeBlock(String text) {
        var fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
        return fence + "text\n" + trimEnd(text) + "\n" + fence;
    }

    /** Inline code that the text cannot break out of. */
    public static String code(String text) {
        var line = text.replaceAll("\\R", " ");
        var ticks = "`".repeat(longestBacktickRun(line) + 1);
        return ticks.length() == 1 ? ticks + line + ticks : ticks + " " + line + " " + ticks;
    }

    /** Markdown that stays hidden until its summary is clicked. The summary is HTML. */
    public static String fold(String summary, String markdown) {
        return "<details>\n<summary>" + summary + "</summary>\n\n" + markdown + "\n\n</details>";
    }

    /** A commit's id as GitHub shows it. */
    public static String shortId(String commit) {
        return head(commit, 7);
    }

    /** The lines as one text, less blank lines at both edges. */
    public static String between(List<String> lines) {
        int start = 0;
        int end = lines.size();
        while (start < end && lines.get(start).isBlank()) {
            start++;
        }
        while (end > start && lines.get(end - 1).isBlank()) {
            end--;
        }
        var text = String.join("\n", lines.subList(start, end));
        return text.endsWith("\r") ? text.substring(0, text.length() - 1) : text;
    }

    /** The parts that say something, as paragraphs. */
    public static String paragraphs(String... parts) {
        return Arrays.stream(parts).filter(part -> !part.isBlank()).collect(joining("\n\n"));
    }

    public static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    private static int longestBacktickRun(String text) {
        return Pattern.compile("`+")
                .matcher(text)
                .results()
                .mapToInt(run -> run.end() - run.start())
                .max()
                .orElse(0);
    }
}
