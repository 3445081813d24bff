package orchestrator.sizegate;

import orchestrator.state.Shapes;

/** An operator's word that a contribution may be published whole. */
public record Authorization(
        String candidateSha,
        String baseSha,
        String fingerprint,
        int fingerprintFormat,
        int additions,
        int threshold,
        long commentId) {
    public Authorization {
        Shapes.commits(candidateSha, baseSha, fingerprint);
    }

    public boolean covers(Measurement frozen) {
        return frozen.equals(new Measurement(candidateSha, baseSha, threshold, additions));
    }

    public Authorization movedTo(String commit, String base) {
        return new Authorization(commit, base, fingerprint, fingerprintFormat, additions, threshold, commentId);
    }
}
