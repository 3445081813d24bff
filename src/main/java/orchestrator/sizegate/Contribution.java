package orchestrator.sizegate;

/** What a commit adds to its base, as a fingerprint that rewriting the commit does not change. */
public record Contribution(String baseSha, String candidateSha, String fingerprint, int fingerprintFormat) {}
