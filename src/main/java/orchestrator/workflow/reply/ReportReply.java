package orchestrator.workflow.reply;

import java.util.Arrays;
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

    Pattern MARKER = Pattern.compile("[ \\t]*REPORT:.*", Pattern.DOTALL);
    Pattern VERIFIED = Pattern.compile(
            " {0,3}REPORT:[ \\t]+VERIFIED[ \\t]+https?://[^/\\s]+/([\\w-]+/[\\w.-]+)/pull/([1-9]\\d{0,17})(?:#issuecomment-([1-9]\\d{0,17}))?[ \\t]+sha256:([0-9a-f]{64})\\s*");

    static ReportReply of(Outcome outcome) {
        return outcome.completed() ? parse(outcome.reply()) : new None();
    }

    static ReportReply parse(String reply) {
        var lines = Fences.lines(reply.stripTrailing());
        var markers = IntStream.range(0, lines.size())
                .filter(i -> MARKER.matcher(lines.get(i).text()).matches())
                .toArray();
        if (markers.length == 0) {
            return new None();
        }
        if (Arrays.stream(markers).anyMatch(i -> lines.get(i).fenced())) {
            return new Malformed("a `REPORT:` line stands inside a code block");
        }
        if (markers[markers.length - 1] != lines.size() - 1) {
            return new Malformed("the reply does not end on its last `REPORT:` line");
        }
        if (OneLiners.ack(reply).isPresent()) {
            return new Malformed("it has an `ACK:` beside its report");
        }
        var first = lines.get(markers[0]).text();
        var verified = VERIFIED.matcher(first);
        if (markers.length == 1 && verified.matches()) {
            return new Verified(
                    verified.group(1),
                    Long.parseLong(verified.group(2)),
                    verified.group(3) == null ? null : Long.valueOf(verified.group(3)),
                    verified.group(4));
        }
        if (markers.length != 2
                || !first.matches(" {0,3}REPORT:[ \\t]+READY\\s*")
                || !lines.get(markers[1]).text().matches(" {0,3}REPORT:[ \\t]+END")) {
            return new Malformed("it is not one `REPORT: READY` line and one `REPORT: END` line");
        }
        var text = Text.between(lines.subList(markers[0] + 1, markers[1]).stream()
                .map(Fences.Line::text)
                .toList());
        return Text.trim(text).isEmpty() ? new Malformed("the report is empty") : new Ready(text);
    }
}
