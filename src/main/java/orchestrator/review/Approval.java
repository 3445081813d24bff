package orchestrator.review;

import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.engine.View;
import orchestrator.reply.Ran;

/** An approval never outlives what it approved: the report, the requirements and the evidence. */
public sealed interface Approval {
    /** The issue has never had one, or had it before approvals were recorded. */
    record Unrecorded() implements Approval {}

    record Withdrawn() implements Approval {}

    record Given(Subject subject, Optional<Verdict.Claim> evidence) implements Approval {}

    static boolean stands(View view) {
        var reports = ReportState.of(view);
        var approval = ReviewState.of(view).approval();
        if (reports.lacking()) {
            return false;
        }
        return approval instanceof Given given
                ? given.subject.reportStands(view)
                        && onRequirements(view, given.subject)
                        && given.evidence.stream().allMatch(claim -> onEvidence(view, given.subject, claim))
                : approval instanceof Unrecorded && !reports.postedOnRecord();
    }

    /** An edit that no agent has seen yet is the stage's to find. */
    private static boolean onRequirements(View view, Subject subject) {
        var now = new Conversation(view).requirements();
        var seen = ReadState.of(view).requirements().orElse(subject.requirements());
        return now.same(seen, subject.requirements());
    }

    /** New verify settings void an approval that is on its way, but not one that has already been announced. */
    private static boolean onEvidence(View view, Subject subject, Verdict.Claim claim) {
        var file = new EvidenceFile(view);
        var review = ReviewState.of(view);
        return file.intact()
                .filter(evidence ->
                        evidence.subject().equals(subject) && Ran.allPassed(evidence.ran()) && claim.names(evidence))
                // A copy for another head needs its review, and until documenting begins, the artifact that it copies.
                .filter(evidence -> !evidence.carried()
                        || (review.isAnsweredBy(evidence)
                                && (review.approvedHead().isEmpty() || file.sourceIntact(evidence))))
                .filter(evidence -> PingState.of(view).head().isPresent()
                        || evidence.context().equals(file.context()))
                .isPresent();
    }
}
