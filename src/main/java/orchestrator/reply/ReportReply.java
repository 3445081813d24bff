package orchestrator.reply;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.agent.Outcome;
import orchestrator.text.Fences;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** What a developer's reply says of its report. */
public sealed interface ReportReply {
    /** No marker: the reply is an ACK, a question or plain text. */
    record None() implements ReportReply {}

    record Malformed(String why) implements ReportReply {}

    record Ready(String text) implements ReportReply {}

    /**
     * The report already stands on a pull request.
     *
     * @param comment null for the description
     */
    record Verified(String repository, long pull, @Nullable Long comment, String digest) implements ReportReply {}

    Pattern VERIFIED = Pattern.compile(
            "VERIFIED[ \\t]+<?https?://[^/\\s]+/([\\w-]+/[\\w.-]+)/pull/([1-9]\\d{0,17})(?:#issuecomment-([1-9]\\d{0,17}))?>?[ \\t]+sha256:([0-9a-f]{64})");

    static ReportReply of(Outcome outcome) {
        return outcome.completed() ? parse(outcome.reply()) : new None();
    }

    static ReportReply parse(String reply) {
        var plain = Markup.unfenced(
                reply,
                line -> Markup.is("REPORT", "READY|VERIFIED\\s.*", line),
                line -> Markup.is("REPORT", "END|VERIFIED\\s.*", line));
        var lines = Fences.lines(plain.stripTrailing());
        var all = IntStream.range(0, lines.size())
                .filter(i -> isMarker(lines.get(i).text()))
                .toArray();
        var markers = Arrays.stream(all).filter(i -> !lines.get(i).fenced()).toArray();
        var read = markers.length == 0
                ? new Malformed("its `REPORT:` lines stand inside a code block")
                : read(lines, markers);
        // Prose may say "Report: ready". Only the keyword in capitals shows that a report was meant.
        boolean meant = Arrays.stream(all).anyMatch(i -> lines.get(i).text().contains("REPORT"));
        return read instanceof Malformed && !meant ? new None() : read;
    }

    private static ReportReply read(List<Fences.Line> lines, int[] markers) {
        int last = markers[markers.length - 1];
        var first = lines.get(markers[0]).text();
        var verified = VERIFIED.matcher(Markup.words("REPORT", first).orElse(""));
        boolean stands = markers.length == 1 && verified.matches();
        if (!stands
                && (markers.length != 2
                        || !Markup.is("REPORT", "READY", first)
                        || !Markup.is("REPORT", "END", lines.get(last).text()))) {
            return new Malformed("it is not one `REPORT: READY` line and one `REPORT: END` line");
        }
        if (!Markup.onlyCloses(Markup.text(lines.subList(last + 1, lines.size())))) {
            return new Malformed("more than a closing sentence follows its last `REPORT:` line");
        }
        if (OneLiners.ack(Markup.text(lines)).isPresent()) {
            return new Malformed("it has an `ACK:` beside its report");
        }
        if (stands) {
            return new Verified(
                    verified.group(1),
                    Long.parseLong(verified.group(2)),
                    verified.group(3) == null ? null : Long.valueOf(verified.group(3)),
                    verified.group(4));
        }
        var text = Markup.text(lines.subList(markers[0] + 1, last));
        return Text.trim(text).isEmpty() || text.strip().equals("<the report>")
                ? new Malformed("the report is empty")
                : new Ready(text);
    }

    private static boolean isMarker(String line) {
        return line.stripLeading().startsWith("REPORT:") || Markup.is("REPORT", "READY|END|VERIFIED\\s.*", line);
    }
}
