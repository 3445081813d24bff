package orchestrator.workflow;

import orchestrator.event.Event;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.workflow.effect.CloseIssue;
import orchestrator.workflow.effect.DeleteBranch;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.late.Leftovers;
import orchestrator.workflow.report.PendingEvidence;

/** The last step of an issue. Its label moves last, so that a pass that dies here leaves one that is still swept. */
public record Finish(Pass pass) {
    /** Ends the issue as its merged or closed pull request did. */
    public Step with(PullRequest pull) {
        boolean merged = pull.state() == PullRequest.State.MERGED;
        var facts = pass.facts(pull.head());
        pass.state().set(merged ? Keys.MERGED_AT : Keys.CLOSED_WITHOUT_MERGE_AT, pass.now());
        pass.state().get(Keys.EVIDENCE_PENDING).ifPresent(evidence -> new PendingEvidence(pass, evidence).abandon());
        pass.state().clear(Keys.REPORT_BOUND, Keys.EVIDENCE_PENDING);
        // A push of ours may have landed just after the merge.
        var tip = pass.state()
                .get(Keys.PUSHED)
                .filter(ours -> pass.state().holds(Keys.PUSHED_OVER, pull.head()))
                .orElse(pull.head());
        var cleanUp = new Leftovers(pass)
                .releaseSnapshots()
                .then(new CloseIssue(merged))
                .then(new DeleteBranch(pass.branch(), tip));
        return as(merged ? Label.DONE : Label.REJECTED, cleanUp)
                .emit(merged ? new Event.PrMerged(facts, "external") : new Event.PrClosedWithoutMerge(facts));
    }

    /** Ends an issue that a person closed. Its branch, worktree and pull request are left alone. */
    public Step abandoned() {
        pass.state().set(Keys.CLOSED_WITHOUT_MERGE_AT, pass.now());
        return as(Label.REJECTED, Step.none());
    }

    public Step as(Label label, Step cleanUp) {
        pass.state().unpark();
        var last = new Meter(pass)
                .receipt()
                .map(Step.none()::say)
                .orElse(Step.none())
                .then(cleanUp);
        // A merged child may have been closed under any label, and the planning ones have no transition to done.
        return pass.label().map(Label::planning).orElse(true)
                ? last.then(MoveLabel.of(pass, label))
                : last.moveTo(label);
    }
}
