package orchestrator.reply;

import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.agent.Outcome;
import orchestrator.text.Fences;

/** The markers that take one line of a reply. */
public final class OneLiners {
    static final Pattern VERDICT = Pattern.compile("(?i)VERDICT:[*_\\s]{0,20}(APPROVED|CHANGES_REQUESTED)\\b");

    private static final Pattern QUOTED = Pattern.compile("`[^`]*+`|\"[^\"]*+\"");
    private static final Pattern BEGINS_A_SENTENCE = Pattern.compile(
            "(?i)(?:^|[\\n.!:;\u2014\u2013])[\\W_\\d&&[^\\n]]*+(?:(?:so|my|final|overall|review),? ){0,3}[*_]*+\\z");
    private static final Pattern GOES_ON = Pattern.compile("[*_]*+ ++(?!with\\b)\\p{Ll}|[*_]*+\\?");
    private static final Pattern REQUEST = Pattern.compile("(?i)VERDICT:\\s*+CHANGES_REQUESTED");

    /** A reviewer's verdict, and all that it wrote before it. */
    public record Judgement(VerdictKind kind, String findings) {}

    private OneLiners() {}

    public static Optional<String> ack(Outcome outcome) {
        return outcome.completed() ? ack(outcome.reply()) : Optional.empty();
    }

    /** The reason of the last ACK, which may stand on the line after it. */
    static Optional<String> ack(String reply) {
        Predicate<String> isAck = line -> Markup.after("ACK", line).isPresent();
        var lines = Fences.lines(Markup.unfenced(reply, isAck, isAck)).stream()
                .filter(line -> !line.fenced() && !line.text().isBlank())
                .map(line -> line.text().strip())
                .toList();
        return IntStream.range(0, lines.size())
                .mapToObj(i -> Markup.after("ACK", lines.get(i))
                        .map(reason -> reason.isEmpty() && i + 1 < lines.size() ? lines.get(i + 1) : reason))
                .flatMap(Optional::stream)
                .filter(reason -> !reason.isEmpty() && !reason.equals("<why>"))
                .reduce((earlier, later) -> later);
    }

    /** The reason, when the reply ends by saying that the docs need no change. */
    public static Optional<String> noDocsChange(String reply) {
        Predicate<String> says = line -> Markup.is("DOCS", "NO_CHANGE(?:\\s++[-\u2014\u2013(][^?]*+)?", line.strip());
        var lines = Fences.lines(Markup.unfenced(reply, says, says));
        return IntStream.range(0, lines.size())
                .filter(i -> !lines.get(i).fenced() && says.test(lines.get(i).text()))
                .boxed()
                .reduce((earlier, later) -> later)
                .filter(i -> Markup.onlyCloses(Markup.text(lines.subList(i + 1, lines.size()))))
                .map(i -> Markup.text(lines.subList(0, i)).strip());
    }

    /** The last verdict that the reviewer gave in its own voice: not in a quote, a code block or inline code. */
    public static Optional<Judgement> verdict(String written) {
        // A fence around the declaration may take in the verdict. One around a verdict alone may be a quotation.
        var reply = Declaration.unfenced(written);
        var own = new StringBuilder();
        var lines = Fences.lines(reply.stripTrailing());
        for (int i = 0; i < lines.size(); i++) {
            var text = lines.get(i).text();
            // A traceback's row of tildes opens a fence that nothing closes. That must not cost us the findings.
            boolean closingRequest =
                    i == lines.size() - 1 && REQUEST.matcher(text).matches();
            boolean quoted = (lines.get(i).fenced() && !closingRequest)
                    || text.stripLeading().startsWith(">");
            own.append(quoted ? "#".repeat(text.length()) : withoutQuotes(text)).append('\n');
        }
        return VERDICT.matcher(own)
                .results()
                .filter(found -> found.group(1).equalsIgnoreCase("CHANGES_REQUESTED") || stated(own, found))
                .reduce((earlier, later) -> later)
                .map(found -> new Judgement(
                        VerdictKind.valueOf(found.group(1).toUpperCase(Locale.ROOT)),
                        reply.substring(0, found.start())
                                .replaceFirst("[*_`#]{1,4} ?\\z", "")
                                .stripTrailing()));
    }

    /** An approval in the middle of a sentence is talked about, and not given. */
    private static boolean stated(CharSequence text, MatchResult verdict) {
        return BEGINS_A_SENTENCE
                        .matcher(text)
                        .region(Math.max(0, verdict.start() - 40), verdict.start())
                        .find()
                && !GOES_ON.matcher(text).region(verdict.end(), text.length()).lookingAt();
    }

    /** The line, at the same length, with its quotations blanked out. A verdict that is all of its line is only formatted so. */
    private static String withoutQuotes(String line) {
        return Markup.words("VERDICT", line.strip())
                .map(word -> "VERDICT:" + word)
                .filter(VERDICT.asMatchPredicate())
                .map(bare -> bare + " ".repeat(line.length() - bare.length()))
                .orElseGet(() -> QUOTED.matcher(line)
                        .replaceAll(quote -> "#".repeat(quote.group().length())));
    }
}
