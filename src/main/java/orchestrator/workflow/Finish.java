package orchestrator.workflow;

import orchestrator.event.Event;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.workflow.effect.CloseIssue;
import orchestrator.workflow.effect.DeleteBranch;

/** The last step of an issue. Its label moves last, so that a pass that dies here leaves one that is still swept. */
public record Finish(Pass pass) {
    /** Ends the issue as its merged or closed pull request did. */
    public Step with(PullRequest pull) {
        boolean merged = pull.state() == PullRequest.State.MERGED;
        var facts = pass.facts(pull.head());
        pass.state().set(merged ? Keys.MERGED_AT : Keys.CLOSED_WITHOUT_MERGE_AT, pass.now());
        pass.state().clear(Keys.REPORT_BOUND, Keys.EVIDENCE_PENDING);
        var cleanUp = Step.none().then(new CloseIssue(merged)).then(new DeleteBranch(pass.branch(), pull.head()));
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
        return new Meter(pass)
                .receipt()
                .map(Step.none()::say)
                .orElse(Step.none())
                .then(cleanUp)
                .moveTo(label);
    }
}
