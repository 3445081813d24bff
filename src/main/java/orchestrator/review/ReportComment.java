package orchestrator.review;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.state.Markers;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/** A developer's report as a comment. Its wordings are formats: a reader rebuilds the body and compares it. */
public record ReportComment(String receipt, int pr, int revision, String commit, String requirements, String text) {
    private static final Pattern HEADER = Pattern.compile(
            "<!--orchestrator-developer-report:receipt=([\\w.-]+):pr=(\\d{1,9}):revision=(\\d{1,9}):commit=(\\p{XDigit}+):requirements=([\\w.-]+):content=");

    public static String searchPrefix(String receipt) {
        return Markers.RESERVED + "developer-report:receipt=" + receipt + ":";
    }

    /** Empty unless the body is exactly a report. */
    public static Optional<ReportComment> parse(String body) {
        var header = HEADER.matcher(body);
        if (!header.find()) {
            return Optional.empty();
        }
        Function<String, ReportComment> withText = text -> new ReportComment(
                header.group(1),
                Integer.parseInt(header.group(2)),
                Integer.parseInt(header.group(3)),
                header.group(4),
                header.group(5),
                text);
        return Stream.<Function<ReportComment, Frame>>of(ReportComment::frame, ReportComment::earlierFrame)
                .flatMap(framing -> {
                    var frame = framing.apply(withText.apply(""));
                    int start = frame.opening.length();
                    int end = header.start() - frame.closing.length();
                    return start > end
                            ? Stream.empty()
                            : Stream.of(withText.apply(body.substring(start, end)))
                                    .filter(report -> report.body(frame).equals(body));
                })
                .findFirst();
    }

    /** The wording around the text. */
    private record Frame(String opening, String closing) {}

    public String body() {
        return body(frame());
    }

    private String body(Frame frame) {
        return Markers.signed("%s%s%s%spr=%d:revision=%d:commit=%s:requirements=%s:content=%s-->"
                .formatted(
                        frame.opening,
                        text,
                        frame.closing,
                        searchPrefix(receipt),
                        pr,
                        revision,
                        commit,
                        requirements,
                        Digest.sha256(text)));
    }

    /** It is folded, since the description shows the same text. */
    private Frame frame() {
        var heading = "### :memo: The developer's report on " + Text.shortId(commit)
                + (revision > 1 ? "\n\nIt is report %d, and replaces the earlier ones.".formatted(revision) : "");
        return new Frame(
                heading + "\n\n<details>\n<summary>The report, kept for the record</summary>\n\n",
                "\n\n</details>\n\n");
    }

    /** As the original and the first release wrote it. */
    private Frame earlierFrame() {
        return new Frame("""
                ### :memo: Developer report, revision %d

                Reports on commit `%s` against requirements revision `%s`. It supersedes any agent message in this pull \
                request's description and every lower-numbered developer report on this pull request, which remain here only \
                as history.

                ---

                """.formatted(revision, commit, requirements), "\n\n");
    }
}
