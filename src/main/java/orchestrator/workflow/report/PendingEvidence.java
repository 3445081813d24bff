package orchestrator.workflow.report;

import java.util.Optional;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.PublishEvidence;
import org.jspecify.annotations.Nullable;

/** Evidence on its way to being current. It gets there only while all that it is bound to still stands. */
public record PendingEvidence(Pass pass, Evidence evidence) {
    /** Settles, keeps or gives up the record that an earlier step left pending. */
    public static Optional<Step> resume(Pass pass) {
        var pending = pass.state()
                .get(Keys.EVIDENCE_PENDING)
                .map(evidence -> new PendingEvidence(pass, evidence))
                .filter(PendingEvidence::unspent);
        if (pending.isEmpty()) {
            pass.state().clear(Keys.EVIDENCE_PENDING);
            return Optional.empty();
        }
        if (!pending.get().proved()) {
            pending.get().standDown();
            return Optional.empty();
        }
        return Optional.of(
                Step.none().then(new PublishEvidence(pending.get().evidence)).again());
    }

    /** Whether the pull request, the checkout, the settings, the issue, the report and any artifact are as it says. */
    public boolean proved() {
        var state = pass.state();
        var file = pass.evidence();
        return pass.issue().open()
                && state.holds(Keys.PULL, evidence.pr())
                && !overtaken()
                && pass.pull().head().equals(evidence.sha())
                && pass.branch().equals(evidence.branch())
                && evidence.context().equals(file.context())
                && pass.conversation().requirements().are(evidence.requirements())
                && state.holds(evidence.reviewKey(), evidence.subject())
                && evidence.subject().covers(state.get(Keys.REPORT))
                && !pass.reports().owed()
                && pass.reports().text().isPresent()
                && pass.checkouts().open().head().equals(evidence.sha())
                && file.hasItsTree(evidence)
                && (evidence.copiedFrom() == null
                        || state.get(Keys.EVIDENCE)
                                .filter(source -> source.receipt().equals(evidence.copiedFrom()))
                                .flatMap(file::readBack)
                                .isPresent())
                && (file.artifact(evidence).isEmpty()
                        || file.readBack(settled(null)).isPresent());
    }

    /** Whether the pinned comment has room for its settlement. */
    public boolean fits() {
        return new RewriteDebts(pass).fit(state -> settle(state, Long.MAX_VALUE));
    }

    public void settle(long comment) {
        settle(pass.state(), comment);
    }

    /** Keeps it for a later pass, in place of an older record. */
    public void keep() {
        spend(pass.state());
        if (!overtaken()) {
            pass.state().set(Keys.EVIDENCE_PENDING, evidence);
        }
    }

    /** After a failed proof. What a run showed stays true if things are put back, but a carry is only ever made once. */
    public void standDown() {
        if (evidence.carried() || overtaken()) {
            abandon();
        } else {
            keep();
        }
    }

    /** Gives it up for good, with the approval that it was carried for. */
    public void abandon() {
        var state = pass.state();
        spend(state);
        EvidenceFile.file(state, settled(null), EvidenceFile.Retired.ABANDONED);
        if (evidence.carried() && state.holds(Keys.APPROVED, evidence.subject())) {
            Approval.withdraw(state);
            EvidenceFile.retire(state, EvidenceFile.Retired.INVALIDATED);
        }
    }

    private void settle(PinnedState state, long comment) {
        spend(state);
        EvidenceFile.retire(state, EvidenceFile.Retired.SUPERSEDED);
        state.set(Keys.EVIDENCE, settled(comment));
        state.set(
                Keys.EVIDENCE_HANDOFF,
                new Evidence.Handoff(
                        evidence.receipt(),
                        evidence.pr(),
                        evidence.revision(),
                        evidence.sha(),
                        pass.label().orElse(null)));
    }

    /** Uses up its revision, which ends any pending record but a later one. */
    private void spend(PinnedState state) {
        state.get(Keys.EVIDENCE_PENDING)
                .filter(pending -> pending.revision() <= evidence.revision())
                .ifPresent(pending -> {
                    if (!pending.receipt().equals(evidence.receipt())) {
                        EvidenceFile.file(
                                state,
                                new PendingEvidence(pass, pending).settled(null),
                                EvidenceFile.Retired.ABANDONED);
                    }
                    state.clear(Keys.EVIDENCE_PENDING);
                });
        state.set(Keys.EVIDENCE_REVISION, Math.max(evidence.revision(), state.count(Keys.EVIDENCE_REVISION)));
    }

    private boolean overtaken() {
        var state = pass.state();
        return state.count(Keys.EVIDENCE_REVISION) > evidence.revision()
                || state.damaged(Keys.EVIDENCE_REVISION)
                || !pass.pull(evidence.pr()).open();
    }

    /** False for a replay of what is on file already, and for a reviewer's account that was carried from nowhere. */
    private boolean unspent() {
        boolean sourceless = evidence.carried()
                && evidence.source() == Evidence.Source.REVIEWER_REPORTED
                && evidence.copiedFrom() == null;
        return !sourceless && pass.evidence().records().noneMatch(filed -> filed.revision() == evidence.revision());
    }

    private Evidence settled(@Nullable Long comment) {
        return evidence.settled(new ArtifactComment(evidence).digest(), comment);
    }
}
