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
    private static final Pattern ACK = Pattern.compile("(?imd)^[ \\t]*+ACK:\\s*+(.+)");
    private static final Pattern NO_DOCS = Pattern.compile("(?i)DOCS:[ \\t]*NO_CHANGE");
    static final Pattern VERDICT = Pattern.compile("(?i)VERDICT:[*_\\s]{0,20}(APPROVED|CHANGES_REQUESTED)\\b");

    private static final Pattern QUOTED = Pattern.compile("`[^`]*+`|\"[^\"]*+\"");
    private static final Pattern IN_CODE = Pattern.compile("`[^`]*+`");
    private static final Pattern REQUEST = Pattern.compile("(?i)VERDICT:\\s*+CHANGES_REQUESTED");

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
                .reduce((earlier, later) -> later)
                .map(found -> new Judgement(
                        Verdict.Kind.valueOf(found.group(1).toUpperCase(Locale.ROOT)),
                        reply.substring(0, found.start())
                                .replaceFirst("[*_`#]{1,4} ?\\z", "")
                                .stripTrailing()));
    }

    /** The line with its quotations blanked out. A line that is all inline code is only formatted so. */
    private static String withoutQuotes(String line) {
        return IN_CODE.matcher(line.strip()).matches()
                ? line
                : QUOTED.matcher(line)
                        .replaceAll(quote -> "#".repeat(quote.group().length()));
    }
}
