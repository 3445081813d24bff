package orchestrator.sizegate;

import orchestrator.state.Label;
import orchestrator.state.Shapes;

/** The last rewrite that an exemption followed. */
public record ExemptRewrite(
        String fromSha,
        String fromBaseSha,
        String toSha,
        String toBaseSha,
        String lease,
        String fingerprint,
        int fingerprintFormat,
        int prNumber,
        Label sourceStage,
        String kind,
        String phase) {
    public ExemptRewrite {
        Shapes.commits(fromSha, fromBaseSha, toSha, toBaseSha, lease);
        Shapes.present(sourceStage, kind);
    }
}
