package orchestrator.conversation;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    AUTHORIZE_OVERSIZED("(?:[ \\t]+([^\\r\\n]*))?", " <full commit id>"),
    REBASE("", ""),
    STOP("", ""),
    RESTART("", ""),
    HELP("", ""),
    START("", "");

    public static final int MOST_RUNS = 50;

    private static final int MAX_LINE = 300;
    private static final int MAX_TYPOS = 2;
    private static final Set<String> COURTESIES = Set.of("", "please", "pls", "thanks", "ok", "okay", "now", "more");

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

    /** The number in an argument of add-agent-runs, if one command may buy so many. */
    public static Optional<Integer> runs(String argument) {
        return Optional.of(argument)
                .filter(digits -> digits.matches("0*\\d{1,2}"))
                .map(Integer::valueOf)
                .filter(runs -> runs >= 1 && runs <= MOST_RUNS);
    }

    public static boolean anyBare(String body) {
        return Arrays.stream(values()).anyMatch(command -> command.bare(body));
    }

    /** The command that a comment was meant to be and is not. It is HELP when no command is close. A comment that also says something else is none. */
    public static Optional<OperatorCommand> nearMiss(String body) {
        if (body.length() > MAX_LINE || !isAlone(body) || anyBare(body)) {
            return Optional.empty();
        }
        var words = Arrays.stream(
                        Text.lower(typed(body)).replaceFirst("^/ +", "/").split("[\\s:,]+", -1))
                .filter(word -> !COURTESIES.contains(word))
                .toList();
        if (words.isEmpty()) {
            return Optional.empty();
        }
        boolean slash = words.get(0).startsWith("/");
        boolean addressed = distance(words.get(0).replaceFirst("^[/@\\\\!]", ""), "orchestrator") <= MAX_TYPOS;
        var rest = words.subList(addressed ? 1 : 0, words.size());
        // Hints are given only on issues that have been started.
        return Arrays.stream(values())
                .filter(command -> command != START)
                // A rebase pushes, so it is no guess to offer for a word that is far from every command.
                .filter(command -> command != REBASE || command.typos(rest) <= MAX_TYPOS)
                .min(Comparator.comparingInt(command -> command.typos(rest)))
                // Other bots have short commands too, such as /hold and /skip.
                .filter(nearest -> (addressed || slash)
                        && nearest.typos(rest)
                                <= (addressed
                                        ? MAX_TYPOS
                                        : Math.min(MAX_TYPOS, nearest.word().length() / 4)))
                .or(() -> Optional.of(HELP).filter(any -> addressed && slash && rest.size() <= 2));
    }

    /** Whether a line of the writer's own is addressed to us, though the comment gives no command. */
    public static boolean unknownIn(String body) {
        return Arrays.stream(values()).noneMatch(command -> command.in(body).isPresent())
                && Fences.lines(body).stream()
                        .anyMatch(line -> !line.fenced()
                                && Text.lower(typed(Text.head(line.text(), MAX_LINE)))
                                        .startsWith("/orchestrator "));
    }

    /** Whether the writer's own words name the command, though no line gives it. */
    public boolean buriedIn(String body) {
        return in(body).isEmpty()
                && Fences.lines(body).stream()
                        .filter(line ->
                                !line.fenced() && !line.text().stripLeading().startsWith(">"))
                        .anyMatch(line -> Text.lower(line.text()).contains("/orchestrator " + word()));
    }

    /** How far the words are from the command's name, with or without an argument. */
    private int typos(List<String> words) {
        int whole = distance(String.join("-", words).replaceFirst("^/", ""), word());
        return words.size() < 2 || example.isEmpty()
                ? whole
                : Math.min(
                        whole,
                        distance(
                                String.join("-", words.subList(0, words.size() - 1))
                                        .replaceFirst("^/", ""),
                                word()));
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
