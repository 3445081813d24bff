package orchestrator.workflow.conversation;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** The commands that a trusted person can give in a comment, each on a line of its own. */
public enum OperatorCommand {
    CONTINUE("", ""),
    ADD_AGENT_RUNS("(?:[ \\t]+([^\\r\\n]*))?", " 5"),
    ADD_REVIEW_ROUNDS("[ \\t]+(\\d+)", " 2"),
    ADD_BUDGET("(?:[ \\t]+([^\\r\\n]*))?", " 10"),
    AUTHORIZE_OVERSIZED("(?:[ \\t]+([^\\r\\n]*))?", " <full commit id>");

    private static final int MAX_LINE = 300;

    private final Pattern pattern;
    private final String example;

    OperatorCommand(String argument, String example) {
        pattern = Pattern.compile("/orchestrator[ \\t]+" + word() + argument, Pattern.CASE_INSENSITIVE);
        this.example = example;
    }

    public String word() {
        return Text.lower(name()).replace('_', '-');
    }

    public String example() {
        return "/orchestrator " + word() + example;
    }

    /** The argument of the last line that gives the command; "" when it has none. */
    public Optional<String> in(String body) {
        return Fences.lines(body).stream()
                .filter(line -> !line.fenced() || isAlone(body))
                .map(line -> argument(line.text()))
                .flatMap(Optional::stream)
                .reduce((earlier, later) -> later);
    }

    /** Whether the comment is this command and nothing else. */
    public boolean bare(String body) {
        return isAlone(body) && in(body).isPresent();
    }

    /** The same, in the one spelling that the requirements hash leaves out. */
    boolean exactly(String body) {
        return pattern.matcher(Text.trim(body)).matches();
    }

    public static boolean anyBare(String body) {
        return Arrays.stream(values()).anyMatch(command -> command.bare(body));
    }

    /** The command that a short comment was meant to be and is not. */
    public static Optional<OperatorCommand> nearMiss(String body) {
        var words = new ArrayList<>(List.of(Text.lower(typed(Text.trim(body)))
                .replaceFirst("^please,? ", "")
                .split("[\\s:,]+", -1)));
        if (!isAlone(body) || anyBare(body) || words.size() > 5 || body.length() > MAX_LINE) {
            return Optional.empty();
        }
        if (words.get(0).equals("/") && words.size() > 1) {
            words.set(0, words.remove(0) + words.get(0));
        }
        boolean slash = words.get(0).startsWith("/");
        boolean addressed = distance(words.get(0).replaceFirst("^[/@\\\\!]", ""), "orchestrator") <= 2;
        var rest =
                String.join("-", words.subList(addressed ? 1 : 0, words.size())).replaceFirst("^/", "");
        ToLongFunction<OperatorCommand> off =
                command -> distance(Text.head(rest, command.word().length()), command.word());
        return Arrays.stream(values())
                .min(Comparator.comparingLong(off))
                .filter(nearest -> (addressed && slash && words.size() <= 3)
                        || ((addressed || slash) && off.applyAsLong(nearest) <= 2));
    }

    private Optional<String> argument(String line) {
        var matcher = pattern.matcher(line.length() > MAX_LINE ? "" : typed(line));
        return matcher.matches()
                ? Optional.of(matcher.groupCount() == 0 ? "" : Text.trim(requireNonNullElse(matcher.group(1), "")))
                : Optional.empty();
    }

    /** Undoes what copying from a notice, or a phone's keyboard, does to a line. */
    private static String typed(String line) {
        var plain = Text.trim(
                line.replaceAll("[\\u200b\\ufeff]", "").replaceAll("\\h", " ").replaceAll("[\\u2010-\\u2015]", "-"));
        return Text.trim(plain.replaceFirst("[.!]$", "").replaceFirst("^`{1,3}([^`]*)`{1,3}$", "$1"));
    }

    /** One line of text, perhaps in a code block as a notice showed it. */
    private static boolean isAlone(String body) {
        return body.lines()
                        .map(Text::trim)
                        .filter(line -> !line.isEmpty() && !line.matches("```\\w*"))
                        .limit(2)
                        .count()
                == 1;
    }

    private static int distance(String a, String b) {
        var row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
