package orchestrator.workflow.report;

import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.state.Subject;
import orchestrator.workflow.Pass;

/** An approval never outlives what it approved: the report, the requirements and the evidence. */
public record Approval(Pass pass) {
    public boolean stands() {
        var state = pass.state();
        if (pass.reports().owed()) {
            return false;
        }
        if (!state.written(Keys.APPROVED)) {
            // From before approvals were recorded.
            return !state.has(Keys.REPORT);
        }
        return state.get(Keys.APPROVED)
                .filter(subject -> state.holds(Keys.PULL, subject.pr()) && subject.covers(state.get(Keys.REPORT)))
                .filter(subject -> subject.reportRevision() == null
                        || pass.reports().text().isPresent())
                .filter(subject -> onBaseline(subject) && onEvidence(subject))
                .isPresent();
    }

    /** Voids the approval, and what rested on it. */
    public static void withdraw(PinnedState state) {
        state.setNull(Keys.APPROVED);
        state.clear(Keys.APPROVED_EVIDENCE, Keys.APPROVED_HEAD, Keys.DOCS_VERDICT);
    }

    /** An edit that no agent has seen yet is drift, and that is the stage's to find. */
    private boolean onBaseline(Subject subject) {
        var now = pass.conversation().requirements();
        var baseline = pass.state().get(Keys.REQUIREMENTS).orElse(subject.requirements());
        return baseline.equals(subject.requirements()) || (now.are(baseline) && now.are(subject.requirements()));
    }

    /** A carry needs the review that it was made for, and until documenting begins, the artifact that it copies. */
    private boolean carryAnswers(Evidence carry) {
        var state = pass.state();
        return state.holds(carry.reviewKey(), carry.subject())
                && (!state.has(Keys.APPROVED_HEAD) || pass.evidence().sourceIntact(carry));
    }

    /** New verify settings void an approval that is on its way, but not one that has already been announced. */
    private boolean onEvidence(Subject subject) {
        var state = pass.state();
        return !state.has(Keys.APPROVED_EVIDENCE)
                || pass.evidence()
                        .intact()
                        .filter(evidence ->
                                evidence.subject().equals(subject) && Evidence.Ran.allPassed(evidence.ran()))
                        .filter(evidence -> state.get(Keys.APPROVED_EVIDENCE)
                                .filter(claim -> claim.names(evidence))
                                .isPresent())
                        .filter(evidence -> !evidence.carried() || carryAnswers(evidence))
                        .filter(evidence -> state.has(Keys.PINGED)
                                || evidence.context().equals(pass.evidence().context()))
                        .isPresent();
    }
}
