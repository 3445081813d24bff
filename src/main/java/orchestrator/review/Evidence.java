package orchestrator.review;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import orchestrator.reply.Ran;
import orchestrator.state.Label;
import orchestrator.state.Shapes;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Commands that were run on a commit, bound to the review that they are evidence for. Before it is posted it has its
 * commands; afterwards they live in the comment, and it has their digest.
 *
 * @param sha the head that it answers for
 * @param tested the commit that the commands ran on, which has the same tree
 * @param context the digest of the verify settings
 * @param copiedFrom the receipt of the evidence that this one carries to a new head
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Evidence(
        String repo,
        int pr,
        String branch,
        String sha,
        String requirements,
        String receipt,
        int revision,
        Subject subject,
        Source source,
        String tested,
        String tree,
        String context,
        @Nullable List<Ran> commands,
        @Nullable String copiedFrom,
        @Nullable String content,
        @Nullable Long comment,
        @Nullable Boolean passed) {

    /** Who saw the commands run. */
    public enum Source {
        ORCHESTRATOR_EXECUTED,
        REVIEWER_REPORTED;

        @JsonValue
        public String wireName() {
            return Text.lower(name()).replace('_', '-');
        }
    }

    /** The receipt of the evidence that was settled last. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Handoff(
            String receipt,
            int pr,
            int revision,
            String head,
            @Nullable Label under) {}

    public Evidence {
        Shapes.commits(sha, tested, tree);
        Shapes.present(repo, branch, requirements, receipt, subject, source, context);
    }

    public List<Ran> ran() {
        return requireNonNullElse(commands, List.of());
    }

    /** Whether it answers for another commit than the one that its commands ran on. */
    public boolean carried() {
        return !sha.equals(tested);
    }

    /** As it is recorded once its commands live in that comment. */
    public Evidence postedAs(@Nullable Long commentId) {
        return copy(null, null, new ArtifactComment(this).digest(), commentId, Ran.allPassed(ran()));
    }

    public Evidence with(List<Ran> transcript) {
        return copy(transcript, copiedFrom, content, comment, passed);
    }

    /** The same binding, with what changes when it is posted. */
    private Evidence copy(
            @Nullable List<Ran> ran,
            @Nullable String from,
            @Nullable String digest,
            @Nullable Long id,
            @Nullable Boolean ok) {
        return new Evidence(
                repo,
                pr,
                branch,
                sha,
                requirements,
                receipt,
                revision,
                subject,
                source,
                tested,
                tree,
                context,
                ran,
                from,
                digest,
                id,
                ok);
    }
}
