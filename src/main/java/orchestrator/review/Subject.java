package orchestrator.review;

import java.util.Objects;
import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Branch;
import orchestrator.engine.View;
import orchestrator.state.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * What a review is of: a patch, the requirements, and the report that goes with them. An approval, its evidence, the
 * docs pass and the ping all belong to this value.
 *
 * @param sha the head that had the patch at the time. {@link SamePatch} knows which head has it now
 */
public record Subject(
        int pr,
        String sha,
        String requirements,
        @Nullable Integer reportRevision,
        @Nullable String reportContent) {
    public Subject {
        Shapes.commits(sha, requirements);
    }

    public boolean covers(Optional<PostedReport> report) {
        return report.map(posted -> Objects.equals(reportRevision, posted.revision())
                        && posted.content().equals(reportContent))
                .orElse(reportRevision == null);
    }

    /** Whether its report is the one on the pull request, and is there as it was posted. */
    public boolean reportStands(View view) {
        return Branch.of(view).hasPull(pr)
                && covers(ReportState.of(view).posted())
                && (reportRevision == null || new Reports(view).text().isPresent());
    }

    /** Whether the pull request still has this patch, these requirements and this report. */
    public boolean unmoved(View view) {
        return Branch.of(view).hasPull(pr)
                && SamePatch.holds(view, sha, view.pull().head())
                && new Conversation(view).requirements().are(requirements)
                && reportStands(view);
    }
}
