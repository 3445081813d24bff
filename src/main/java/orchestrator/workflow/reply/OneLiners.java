package orchestrator.workflow.reply;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.agent.Outcome;
import orchestrator.state.Verdict;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** The markers that take one line of a reply. */
public final class OneLiners {
    private static final Pattern ACK = Pattern.compile("(?im)^[ \\t]*+ACK:\\s*+(.+)");
    private static final Pattern NO_DOCS = Pattern.compile("(?i)DOCS:[ \\t]*NO_CHANGE");
    static final Pattern VERDICT = Pattern.compile("(?i)VERDICT:[*_\\s]{0,20}(APPROVED|CHANGES_REQUESTED)\\b");

    /** A reviewer's verdict, and all that it wrote before it. */
    public record Judgement(Verdict.Kind kind, String findings) {}

    private OneLiners() {}

    public static Optional<String> ack(Outcome outcome) {
        return outcome.completed() ? ack(outcome.reply()) : Optional.empty();
    }

    /** The reason of the last ACK. */
    static Optional<String> ack(String reply) {
        return ACK.matcher(reply)
                .results()
                .map(found -> Text.trim(found.group(1)))
                .filter(reason -> !reason.isEmpty())
                .reduce((earlier, later) -> later);
    }

    /** The reason, when the reply's last line says that the docs need no change. */
    public static Optional<String> noDocsChange(String reply) {
        var text = reply.stripTrailing();
        int lastLine = text.lastIndexOf('\n') + 1;
        return NO_DOCS.matcher(text.substring(lastLine).strip()).matches()
                ? Optional.of(text.substring(0, lastLine).strip())
                : Optional.empty();
    }

    /** The last verdict that the reviewer gave in its own voice: not in a quote, a code block or inline code. */
    public static Optional<Judgement> verdict(String reply) {
        var own = new StringBuilder();
        for (var line : Fences.lines(reply)) {
            var text = line.text();
            boolean wholeLineInCode = text.strip().matches("`[^`]*`");
            var masked = wholeLineInCode
                    ? text
                    : Pattern.compile("`[^`]*`|\"[^\"]*\"")
                            .matcher(text)
                            .replaceAll(quote -> "#".repeat(quote.group().length()));
            own.append(line.fenced() || text.stripLeading().startsWith(">") ? "#".repeat(text.length()) : masked)
                    .append('\n');
        }
        return VERDICT.matcher(own)
                .results()
                .reduce((earlier, later) -> later)
                .map(found -> new Judgement(
                        Verdict.Kind.valueOf(found.group(1).toUpperCase(Locale.ROOT)),
                        reply.substring(0, found.start())
                                .replaceFirst("[*_`#]{1,4} ?\\z", "")
                                .stripTrailing()));
    }
}
