package orchestrator.review;

import java.util.Optional;
import orchestrator.engine.Branch;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.run.FreshStarts;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * Where the review of an issue's pull request stands.
 *
 * @param round how many reviews have asked for changes since the count began
 * @param roundAlreadyReset the count began anew for an edit, so the developer's answer to that edit is no round
 * @param grant the last comment that bought more rounds
 * @param started what the last reviewer was given
 * @param returned what the last reviewer that ended was given
 * @param verdict until it has been acted on to the end
 * @param verdictOnRecord whether the state has one, readable or not
 * @param approvedHead an approved head, until its label has moved on to documenting
 */
public record ReviewState(
        int round,
        boolean roundAlreadyReset,
        long grant,
        Optional<Subject> started,
        Optional<Subject> returned,
        Optional<Verdict> verdict,
        boolean verdictOnRecord,
        Approval approval,
        Optional<String> approvedHead) {
    private static final Key<Integer> ROUND = Key.of("review_round", Integer.class);
    private static final Key<Boolean> ALREADY_RESET = Key.of("developer_report_owed_round_reset", Boolean.class);
    private static final Key<Long> GRANT = Key.of("review_cap_granted_comment_id", Long.class);
    private static final Key<Subject> STARTED = Key.of("review_subject", Subject.class);
    private static final Key<Subject> RETURNED = Key.of("review_returned_subject", Subject.class);
    private static final Key<Verdict> VERDICT = Key.of("review_returned_verdict", Verdict.class);
    private static final Key<Subject> APPROVED = Key.of("review_approved_subject", Subject.class);
    private static final Key<Verdict.Claim> APPROVED_EVIDENCE = Key.of("review_approved_evidence", Verdict.Claim.class);
    private static final Key<String> APPROVED_HEAD =
            Key.commit("late_collapse_handoff_sha").removable();

    public static ReviewState of(HasState holder) {
        var state = holder.state();
        var approval = state.get(APPROVED)
                .filter(subject -> !state.damaged(APPROVED_EVIDENCE))
                .<Approval>map(subject -> new Approval.Given(subject, state.get(APPROVED_EVIDENCE)))
                .orElse(state.written(APPROVED) ? new Approval.Withdrawn() : new Approval.Unrecorded());
        return new ReviewState(
                state.count(ROUND),
                state.is(ALREADY_RESET),
                state.mark(GRANT),
                state.get(STARTED),
                state.get(RETURNED),
                state.get(VERDICT),
                state.has(VERDICT),
                approval,
                state.get(APPROVED_HEAD));
    }

    /** Whether a verdict is still being acted on. */
    public boolean inProgress() {
        return verdictOnRecord || approvedHead.isPresent();
    }

    public Optional<Subject> approved() {
        return approval instanceof Approval.Given given ? Optional.of(given.subject()) : Optional.empty();
    }

    public boolean approves(Subject subject) {
        return approved().equals(Optional.of(subject));
    }

    /** Whether the evidence is for the last review: a reviewer's own for the last that ended, ours for the last that began. */
    boolean isAnsweredBy(Evidence evidence) {
        return (evidence.source() == Evidence.Source.REVIEWER_REPORTED ? returned : started)
                .equals(Optional.of(evidence.subject()));
    }

    /** What events say of the pull request. */
    public static Event.PullFacts facts(View view, String head) {
        return new Event.PullFacts(
                Branch.of(view).pull().orElse(0),
                head,
                of(view).round,
                FreshStarts.of(view).used(),
                ConflictState.of(view).round().orElse(0));
    }

    public static Change atRound(int round) {
        return ROUND.set(round);
    }

    public static Change nextRound() {
        return Change.increment(ROUND);
    }

    public static Change resetForEdit() {
        return atRound(0).and(ALREADY_RESET.set(true));
    }

    public static Change editAnswered() {
        return ALREADY_RESET.clear();
    }

    public static Change grantedBy(long comment) {
        return GRANT.set(comment);
    }

    public static Change startedOn(Subject subject) {
        return STARTED.set(subject);
    }

    public static Change returnedFrom(Subject subject) {
        return RETURNED.set(subject);
    }

    public static Change decided(Verdict verdict) {
        return VERDICT.set(verdict);
    }

    public static Change verdictSpent() {
        return VERDICT.clear();
    }

    /** Forgets a verdict that was overtaken, and the approval that it may have begun. */
    public static Change verdictDropped() {
        return Change.given(state -> approvalWithdrawn()
                        .onlyIf(state.get(VERDICT)
                                .filter(verdict ->
                                        verdict.approves() && of(state).approves(verdict.subject()))
                                .isPresent()))
                .and(verdictSpent());
    }

    public static Change approving(Subject subject, Verdict.Claim evidence) {
        return Change.all(APPROVED.set(subject), restingOn(evidence), DocsState.voided(), PingState.withdrawn());
    }

    public static Change restingOn(Verdict.Claim evidence) {
        return APPROVED_EVIDENCE.set(evidence);
    }

    public static Change goingToDocs(Optional<String> head) {
        return APPROVED_HEAD.put(head);
    }

    /** Voids the approval, and what rested on it. */
    public static Change approvalWithdrawn() {
        return Change.all(APPROVED.setNull(), Change.clear(APPROVED_EVIDENCE, APPROVED_HEAD), DocsState.voided());
    }

    /** No approval, verdict or count of rounds carries over to a patch that may have changed. */
    public static Change afresh() {
        return Change.all(approvalWithdrawn(), FixRound.forgotten(), atRound(0));
    }

    static boolean isRoundKey(String name) {
        return ROUND.toString().equals(name);
    }
}
