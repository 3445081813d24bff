package orchestrator.config;

import java.util.ArrayList;
import java.util.List;
import orchestrator.text.Text;

/** Splits text where a POSIX shell would, with its quoting and none of its expansion. */
public final class ShellWords {
    private ShellWords() {}

    public static List<String> split(String text) {
        var words = new ArrayList<String>();
        for (var word : apart(text, " \t\r\n", false)) {
            if (!word.isEmpty()) {
                words.add(unquoted(word));
            }
        }
        return List.copyOf(words);
    }

    /** The commands between unquoted semicolons and line ends, as written. One that starts with # is skipped. */
    static List<String> commands(String text) {
        return apart(text, ";\n", true).stream()
                .map(Text::trim)
                .filter(part -> !part.isEmpty() && !part.startsWith("#"))
                .toList();
    }

    private static List<String> apart(String text, String separators, boolean comments) {
        var parts = new ArrayList<String>();
        int start = 0;
        char quote = 0;
        boolean comment = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (quote == 0 && separators.indexOf(c) >= 0) {
                parts.add(text.substring(start, i));
                start = i + 1;
                comment = false;
            } else if (comment
                    || (comments && c == '#' && quote == 0 && (i == start || Text.isSpace(text.charAt(i - 1))))) {
                comment = true;
            } else if (c == '\\' && quote != '\'') {
                if (++i == text.length()) {
                    throw new IllegalArgumentException("it ends on a backslash");
                }
            } else if (c == quote) {
                quote = 0;
            } else if (quote == 0 && (c == '"' || c == '\'')) {
                quote = c;
            }
        }
        if (quote != 0) {
            throw new IllegalArgumentException("a " + quote + " is never closed");
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static String unquoted(String word) {
        var out = new StringBuilder();
        char quote = 0;
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            if (c == '\\' && (quote == 0 || (quote == '"' && "\"\\".indexOf(word.charAt(i + 1)) >= 0))) {
                out.append(word.charAt(++i));
            } else if (c == quote) {
                quote = 0;
            } else if (quote == 0 && (c == '"' || c == '\'')) {
                quote = c;
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }
}
