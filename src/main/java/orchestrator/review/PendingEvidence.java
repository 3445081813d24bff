package orchestrator.review;

import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.Label;

/** Evidence on its way to being current. It gets there only while all that it is bound to still stands. */
public record PendingEvidence(View view, Evidence evidence) {
    /** Posts, keeps or gives up the evidence that an earlier step left pending. */
    public static Step resume(View view, Function<View, Step> otherwise) {
        if (view.label().filter(Label::building).isEmpty()) {
            return otherwise.apply(view);
        }
        var pending = EvidenceState.of(view)
                .pending()
                .map(evidence -> new PendingEvidence(view, evidence))
                .filter(PendingEvidence::unspent);
        return pending.filter(PendingEvidence::proved)
                .map(proved -> Step.of(new PublishEvidence(proved.evidence)).continueNow())
                .orElseGet(() -> view.after(
                        pending.map(PendingEvidence::putAside).orElse(EvidenceState.nonePending()), otherwise));
    }

    /** For an issue that has ended. */
    public static Change givenUp(View view) {
        return EvidenceState.of(view)
                .pending()
                .map(evidence -> new PendingEvidence(view, evidence).abandoned())
                .orElse(EvidenceState.nonePending());
    }

    /** Whether the pull request, the checkout, the settings, the issue, the report and any artifact are as it says. */
    boolean proved() {
        var file = new EvidenceFile(view);
        var reports = ReportState.of(view);
        return view.issue().open()
                && Branch.of(view).hasPull(evidence.pr())
                && !overtaken()
                && view.pull().head().equals(evidence.sha())
                && view.git().branch().equals(evidence.branch())
                && evidence.context().equals(file.context())
                && new Conversation(view).requirements().are(evidence.requirements())
                && ReviewState.of(view).isAnsweredBy(evidence)
                && evidence.subject().covers(reports.posted())
                && !reports.lacking()
                && new Reports(view).text().isPresent()
                && view.git().open().head().equals(evidence.sha())
                && file.hasItsTree(evidence)
                && (evidence.copiedFrom() == null
                        || EvidenceState.of(view)
                                .current()
                                .filter(source -> source.receipt().equals(evidence.copiedFrom()))
                                .flatMap(file::readBack)
                                .isPresent())
                && (file.artifact(evidence).isEmpty()
                        || file.readBack(evidence.postedAs(null)).isPresent());
    }

    Change madeCurrent(long comment) {
        return EvidenceState.madeCurrent(evidence, comment, view.label());
    }

    /** Keeps it for a later pass, in place of an older record. */
    Change kept() {
        return EvidenceState.revisionUsed(evidence)
                .and(EvidenceState.pendingAs(evidence).onlyIf(!overtaken()));
    }

    /** After a failed proof. What a run showed stays true if things are put back, but a copy is only ever made once. */
    Change putAside() {
        return evidence.carried() || overtaken() ? abandoned() : kept();
    }

    /** Gives it up for good, with the approval that it was copied for. */
    private Change abandoned() {
        return EvidenceState.abandoned(evidence)
                .and(ReviewState.approvalWithdrawn()
                        .and(EvidenceState.invalidated())
                        .onlyIf(evidence.carried() && ReviewState.of(view).approves(evidence.subject())));
    }

    private boolean overtaken() {
        return EvidenceState.of(view)
                        .revision()
                        .filter(highest -> highest <= evidence.revision())
                        .isEmpty()
                || !view.pull(evidence.pr()).open();
    }

    /** False for a replay of what is on file already, and for a reviewer's account that was copied from nowhere. */
    private boolean unspent() {
        boolean sourceless = evidence.carried()
                && evidence.source() == Evidence.Source.REVIEWER_REPORTED
                && evidence.copiedFrom() == null;
        return !sourceless
                && EvidenceState.of(view).filed().noneMatch(filed -> filed.revision() == evidence.revision());
    }
}
