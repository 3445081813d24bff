package orchestrator.delivery;

import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.CloseIssue;
import orchestrator.engine.Journal;
import orchestrator.engine.Milestone;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.github.PullRequest;
import orchestrator.publish.DeleteBranch;
import orchestrator.review.PendingEvidence;
import orchestrator.review.ReportState;
import orchestrator.review.ReviewState;
import orchestrator.run.Spending;
import orchestrator.sizegate.Leftovers;
import orchestrator.state.Label;

/** The last step of an issue. Its label moves last, so that a pass that dies here leaves one that is still swept. */
public record Finish(View view) {
    /** Ends the issue as its merged or closed pull request did. */
    public Step with(PullRequest pull) {
        boolean merged = pull.state() == PullRequest.State.MERGED;
        var facts = ReviewState.facts(view, pull.head());
        var branch = Branch.of(view);
        // A push of ours may have landed just after the merge.
        var tip =
                branch.pushed().filter(ours -> branch.wePushedOver(pull.head())).orElse(pull.head());
        var cleanUp = new Leftovers(view)
                .releaseSnapshots()
                .then(new CloseIssue(merged))
                .then(new DeleteBranch(view.git().branch(), tip));
        return as(merged ? Label.DONE : Label.REJECTED, cleanUp)
                .with(
                        (merged ? Milestone.MERGED : Milestone.CLOSED_WITHOUT_MERGE).at(view.now()),
                        PendingEvidence.givenUp(view),
                        ReportState.boundDropped())
                .with(Journal.noted(
                        "#%d was %s.".formatted(pull.number(), merged ? "merged" : "closed without a merge")))
                .emit(merged ? new Event.PrMerged(facts, "external") : new Event.PrClosedWithoutMerge(facts));
    }

    /** Ends an issue that a person closed. Its branch, worktree and pull request are left alone. */
    public Step abandoned() {
        return as(Label.REJECTED, Step.of(Milestone.CLOSED_WITHOUT_MERGE.at(view.now())));
    }

    public Step as(Label label, Step cleanUp) {
        var last = receipt().with(Parking.lifted()).then(cleanUp);
        // A merged child may have been closed under any label, and the planning ones have no transition to done.
        return view.label().map(Label::planning).orElse(true)
                ? last.then(MoveLabel.of(view, label))
                : last.moveTo(label);
    }

    /** Says what the issue has cost, if it had runs, for those who want more than the status. */
    public Step receipt() {
        return Spending.of(view)
                .receipt()
                .filter(line -> view.setting(Setting.PROGRESS_COMMENTS))
                .map(Step.none()::say)
                .orElse(Step.none());
    }
}
