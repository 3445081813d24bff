package orchestrator.review;

import com.fasterxml.jackson.annotation.JsonInclude;
import orchestrator.state.Label;
import orchestrator.state.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * The report that stands on the pull request.
 *
 * @param locationComment null when it is the description
 * @param content the digest of its text
 */
public record PostedReport(
        String repo,
        int pr,
        String branch,
        String sha,
        String requirements,
        int locationPr,
        @Nullable Long locationComment,
        String content,
        int revision,
        SavedReport.@Nullable Mode mode) {
    /** The receipt of the report that was settled last. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Handoff(
            String receipt,
            int pr,
            int revision,
            String sha,
            @Nullable Label under) {
        public Handoff {
            Shapes.present(receipt, sha);
        }

        public boolean of(PostedReport report) {
            return pr == report.pr && revision == report.revision && sha.equals(report.sha);
        }
    }

    public PostedReport {
        Shapes.commits(sha, content);
        Shapes.present(repo, branch, requirements);
    }
}
