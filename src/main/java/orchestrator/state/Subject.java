package orchestrator.state;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Exactly what a review is of: a head, the requirements, and the report that goes with them. */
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
}
