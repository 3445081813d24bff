package orchestrator.reply;

import java.util.regex.Pattern;

/** Tells a command that only looks around from a check. Its exit status is an answer, such as "no match", and no failure. */
final class Exploring {
    private static final Pattern BETWEEN_COMMANDS = Pattern.compile("(?<![<>])[|&;]++|\\$\\(|`");
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"$`]*+\"");
    private static final Pattern LOOKS = Pattern.compile(
            "(?s)\\s*+(?!.*\\s-(?:-check|exec))(?:[ef]?grep|rg|find|ls|cat|head|tail|wc|sort|stat|cd|which|type|command -v|diff|cmp"
                    + "|git (?:grep|diff|log|show|ls-files|check-ignore|rev-parse|merge-base))(?:\\s.*)?");

    private Exploring() {}

    /** The note is what the reviewer wrote after the exit status. */
    static boolean is(String command, String note) {
        return note.matches("(?i)\\W*+exploratory\\b.*")
                || BETWEEN_COMMANDS
                        .splitAsStream(QUOTED.matcher(command).replaceAll("x"))
                        .allMatch(LOOKS.asMatchPredicate());
    }
}
