package orchestrator.review;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import orchestrator.engine.View;
import orchestrator.reply.VerdictKind;
import orchestrator.run.Ledger;
import orchestrator.state.Markers;
import orchestrator.state.Shapes;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * A reviewer's verdict that has not been acted on to the end.
 *
 * @param handed the runs charged when the change request went to the developer
 * @param anchor the comment that holds the findings
 */
public record Verdict(
        int round,
        VerdictKind verdict,
        Subject subject,
        String feedback,
        @Nullable Claim evidence,
        @Nullable Integer handed,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long anchor) {

    /**
     * The evidence that a verdict rests on.
     *
     * @param covers whether every configured command ran and passed
     */
    public record Claim(Use use, String receipt, int revision, String digest, boolean passed, boolean covers) {
        public enum Use {
            PUBLISHED,
            REUSED
        }

        public Claim {
            Shapes.present(use, receipt, digest);
        }

        public boolean names(Evidence evidence) {
            return receipt.equals(evidence.receipt());
        }
    }

    public Verdict {
        Shapes.present(verdict, subject, feedback);
    }

    public boolean approves() {
        return verdict == VerdictKind.APPROVED;
    }

    /** Whether a developer may have begun on its findings. */
    public boolean begun(View view) {
        return handed != null && Ledger.of(view).started() > handed;
    }

    public Verdict handedOver(int runsCharged, long findingsComment) {
        return new Verdict(round, verdict, subject, feedback, evidence, runsCharged, findingsComment);
    }

    /** The receipt of the comment that holds the findings. */
    public String receipt() {
        var identity = ((ObjectNode) Json.tree(this)).retain("evidence", "round", "subject");
        return Markers.of("review-feedback:sha256=" + Digest.sha256(CanonicalJson.compact(identity)));
    }
}
