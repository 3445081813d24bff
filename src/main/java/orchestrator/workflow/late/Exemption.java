package orchestrator.workflow.late;

import java.util.Optional;
import orchestrator.event.Events;
import orchestrator.event.LateEvent;
import orchestrator.git.Changes;
import orchestrator.git.GitFailure;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An authorized commit skips the count, and so does our own rewrite of it while that contributes exactly the same. */
public record Exemption(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(Exemption.class);

    /** Whether a commit adds to this base exactly what was authorized. What cannot be read does not. */
    public boolean contributes(Late.Authorization granted, String base, String commit) {
        try {
            return granted.fingerprintFormat() == Changes.FINGERPRINT_FORMAT
                    && new Changes(pass.project().git(), base, commit)
                            .fingerprint()
                            .equals(granted.fingerprint());
        } catch (GitFailure e) {
            LOG.warn("{}: {} has no fingerprint: {}", pass, commit, e.getMessage());
            return false;
        }
    }

    /** Emits the event that a moved exemption still owes. The next write settles that, so a crash loses nothing. */
    public void reportTransfer() {
        var state = pass.state();
        state.get(Late.REWRITE_PROOF)
                .ifPresent(proof -> state.get(Late.REWRITE).ifPresent(rewrite -> {
                    var facts = LateEvents.of(
                            new SizeGate(pass).identity(rewrite.toSha()),
                            Optional.of(new Late.Frozen(rewrite.toSha(), rewrite.toBaseSha(), null, null)),
                            Optional.of(rewrite.sourceStage())
                                    .filter(Label::published)
                                    .map(stage ->
                                            new Late.Publication(true, stage, rewrite.prNumber(), rewrite.lease())),
                            Optional.empty());
                    pass.project()
                            .services()
                            .events()
                            .emit(
                                    new Events.Origin(
                                            pass.project().target().slug(),
                                            pass.number(),
                                            rewrite.sourceStage().stage()),
                                    new LateEvent.LateTransfer(
                                            facts, rewrite.kind(), proof, rewrite.fromSha(), rewrite.fromBaseSha()));
                    state.clear(Late.REWRITE_PROOF);
                }));
    }

    boolean covers(String commit) {
        return granted()
                .filter(granted ->
                        granted.candidateSha().equals(commit) && contributes(granted, granted.baseSha(), commit))
                .isPresent();
    }

    /** What moves the exemption to a rewrite, once that has been pushed. */
    Optional<Step> transferTo(Candidate candidate) {
        return granted()
                .filter(granted -> !granted.candidateSha().equals(candidate.commit())
                        && pass.state().has(Keys.PULL))
                .flatMap(granted ->
                        rewriteKind(granted, candidate).flatMap(kind -> transfer(granted, candidate.commit(), kind)));
    }

    private Optional<Late.Authorization> granted() {
        return pass.state()
                .get(Late.AUTHORIZATION)
                .filter(granted -> pass.state().holds(Late.EXEMPT, granted.candidateSha()));
    }

    /** Empty for anything but our own squash, rewording or rebase of the authorized commit. */
    private Optional<String> rewriteKind(Late.Authorization granted, Candidate candidate) {
        var exempt = granted.candidateSha();
        if (pass.wears(Label.RESOLVING_CONFLICT)) {
            // This stage may have rebased the checkout itself by now.
            return Optional.of("conflict_rebase")
                    .filter(kind -> candidate.builtOn().equals(exempt)
                            && !pass.history().contains(candidate.commit(), exempt));
        }
        return Optional.of(candidate.refusal() == Park.AUTO_BASE_REBASE_PUSH_FAILED ? "auto_clean_rebase" : "squash")
                .filter(kind -> candidate.checkout().equals(exempt));
    }

    private Optional<Step> transfer(Late.Authorization granted, String commit, String kind) {
        var base = pass.checkouts().base();
        if (!contributes(granted, base, commit)) {
            return Optional.empty();
        }
        var rewrite = new Late.Rewrite(
                granted.candidateSha(),
                granted.baseSha(),
                commit,
                base,
                pass.pull().head(),
                granted.fingerprint(),
                granted.fingerprintFormat(),
                pass.pull().number(),
                pass.label().orElseThrow(),
                kind,
                "published");
        return Optional.of(Step.none().pin(state -> {
            granted.movedTo(commit, base).grant(state);
            state.set(Late.REWRITE, rewrite);
            state.set(Late.REWRITE_PROOF, "pushed");
        }));
    }
}
