package orchestrator.review;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import orchestrator.state.Markers;
import orchestrator.text.Digest;

/** A developer report as a comment. Its wording is a format: a reader rebuilds the body and compares it. */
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
        int start = withText.apply("").opening().length();
        return start > header.start() - 2
                ? Optional.empty()
                : Optional.of(withText.apply(body.substring(start, header.start() - 2)))
                        .filter(report -> report.body().equals(body));
    }

    public String body() {
        return Markers.signed("%s%s\n\n%spr=%d:revision=%d:commit=%s:requirements=%s:content=%s-->"
                .formatted(
                        opening(),
                        text,
                        searchPrefix(receipt),
                        pr,
                        revision,
                        commit,
                        requirements,
                        Digest.sha256(text)));
    }

    private String opening() {
        return """
                ### :memo: Developer report, revision %d

                Reports on commit `%s` against requirements revision `%s`. It supersedes any agent message in this pull \
                request's description and every lower-numbered developer report on this pull request, which remain here only \
                as history.

                ---

                """.formatted(revision, commit, requirements);
    }
}
