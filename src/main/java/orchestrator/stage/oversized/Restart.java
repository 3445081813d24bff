package orchestrator.stage.oversized;

import java.util.List;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.OwnComments;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.LateEvent;
import orchestrator.github.PullRequest;
import orchestrator.publish.DeleteBranch;
import orchestrator.publish.KeepCommit;
import orchestrator.run.Ledger;
import orchestrator.run.Session;
import orchestrator.run.Spending;
import orchestrator.sizegate.CancelState;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.CycleId;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.split.Descent;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;

/** Taking the rejected label off a cancelled issue starts it afresh. What it has spent so far still counts. */
record Restart(View view, Cycle cancelled) {
    /** Only an operator's removal of a rejected label that we really applied. */
    boolean askedFor() {
        var cancel = CancelState.of(view);
        return view.issue().open()
                && cancel.rejectedFor(cancelled)
                && (cancel.restartAccepted()
                        || (view.label().isEmpty() && (cancel.labelConfirmed() || weRejectedItLast())));
    }

    Step begin() {
        var old = cancelled.identity();
        var git = view.git();
        var target = view.setting(Setting.DECOMPOSE) ? Label.DECOMPOSING : Label.IMPLEMENTING;
        var backup = "refs/orchestrator/cancelled/%s/issue-%d/cycle-%d"
                .formatted(git.names().branchSegment(), view.number(), old.cycleId());
        var work = git.checkout().branchTip();
        var afresh = whatOutlivesARestart()
                .and(GateState.inCycle(new CycleId(
                        old.cycleId() + 1,
                        0,
                        old.rootIssue(),
                        view.number(),
                        Descent.of(view).depth())));
        var restarted = view.with(afresh);
        var text = Text.paragraphs(
                ":arrows_counterclockwise: Starting this issue afresh, as cycle %d.".formatted(old.cycleId() + 1),
                work.map(commit -> "The cancelled work, %s, is kept in the daemon's clone as `%s`."
                                .formatted(commit, backup))
                        .orElse(""));
        return Step.of(work.stream().map(commit -> Step.of(new KeepCommit(backup, commit))))
                .with(afresh)
                // Left in place, the cancelled commits would be taken for the new cycle's work.
                .then(new DeleteBranch(
                        git.branch(),
                        view.findPull()
                                .filter(pull -> !pull.open())
                                .map(PullRequest::head)
                                .orElse("")))
                .then(PostComment.once(
                        view,
                        view.number(),
                        text,
                        Cycle.of(restarted).orElseThrow().marker("late-restart")))
                .then(MoveLabel.of(view, target))
                .emit(new LateEvent.LateRestart(GateEvents.facts(view), "pending", old.cycleId(), target.wireName()))
                .emit(new LateEvent.LateRestart(GateEvents.facts(restarted), "reconciled", old.cycleId(), null));
    }

    private static Change whatOutlivesARestart() {
        return old -> Change.all(
                        OwnComments.keptFrom(old),
                        Spending.keptFrom(old),
                        Ledger.keptFrom(old),
                        Session.keptFrom(old),
                        Descent.keptFrom(old))
                .apply(PinnedState.BLANK);
    }

    private boolean weRejectedItLast() {
        return view.github().labelsWeApplied(view.number()).stream()
                .flatMap(name -> Label.of(List.of(name)).stream())
                .reduce((earlier, later) -> later)
                .equals(Optional.of(Label.REJECTED));
    }
}
