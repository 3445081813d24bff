package orchestrator.sizegate;

import java.util.Optional;
import orchestrator.engine.Branch;
import orchestrator.engine.View;
import orchestrator.git.Changes;
import orchestrator.git.GitFailure;
import orchestrator.publish.Candidate;
import orchestrator.state.Change;
import orchestrator.state.Label;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An authorized commit skips the count, and so does our own rewrite of it while that contributes exactly the same. */
public record Exemption(View view) {
    private static final Logger LOG = LoggerFactory.getLogger(Exemption.class);

    /** Whether a commit adds to this base exactly what was authorized. What cannot be read does not. */
    public boolean contributes(Authorization granted, String base, String commit) {
        try {
            return granted.fingerprintFormat() == Changes.FINGERPRINT_FORMAT
                    && view.git().changes(base, commit).fingerprint().equals(granted.fingerprint());
        } catch (GitFailure e) {
            LOG.warn("{}: {} has no fingerprint: {}", view, commit, e.getMessage());
            return false;
        }
    }

    boolean covers(String commit) {
        return granted()
                .filter(granted ->
                        granted.candidateSha().equals(commit) && contributes(granted, granted.baseSha(), commit))
                .isPresent();
    }

    /** What moves the exemption to a rewrite, once that has been pushed. */
    Optional<Change> transferTo(Candidate candidate) {
        return granted()
                .filter(granted -> !granted.candidateSha().equals(candidate.commit())
                        && Branch.of(view).pull().isPresent())
                .flatMap(granted -> rewriteKind(granted.candidateSha(), candidate)
                        .flatMap(kind -> transfer(granted, candidate.commit(), kind)));
    }

    private Optional<Authorization> granted() {
        var exemption = ExemptionState.of(view);
        return exemption.authorization().filter(granted -> exemption.names(granted.candidateSha()));
    }

    /** Empty for anything but our own squash, rewording or rebase of the authorized commit. */
    private Optional<String> rewriteKind(String exempt, Candidate candidate) {
        if (view.wears(Label.RESOLVING_CONFLICT)) {
            // The checkout itself may have been rebased by now.
            return Optional.of("conflict_rebase")
                    .filter(kind -> candidate.builtOn().equals(exempt)
                            && !view.git().history().contains(candidate.commit(), exempt));
        }
        return Optional.of(candidate.kind() == Candidate.Kind.REBASE ? "auto_clean_rebase" : "squash")
                .filter(kind -> candidate.checkout().equals(exempt));
    }

    private Optional<Change> transfer(Authorization granted, String commit, String kind) {
        var base = view.git().base();
        var rewrite = new ExemptRewrite(
                granted.candidateSha(),
                granted.baseSha(),
                commit,
                base,
                view.pull().head(),
                granted.fingerprint(),
                granted.fingerprintFormat(),
                view.pull().number(),
                view.label().orElseThrow(),
                kind,
                "published");
        return Optional.of(ExemptionState.granted(granted.movedTo(commit, base)).and(ExemptionState.followed(rewrite)))
                .filter(moved -> contributes(granted, base, commit));
    }
}
