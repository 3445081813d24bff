package orchestrator.stage.late;

import java.util.List;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.event.LateEvent;
import orchestrator.github.PullRequest;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.DeleteBranch;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.late.LateEvents;

/** Taking the rejected label off a cancelled issue starts it afresh. What it has spent so far still counts. */
record Restart(Pass pass, LateCycle cancelled) {
    /** Only an operator's removal of a rejected label that we really applied. */
    boolean askedFor() {
        var state = pass.state();
        if (!pass.issue().open()
                || !state.holds(Late.TERMINAL, cancelled.identity().cycleId())) {
            return false;
        }
        return state.is(Late.RESTARTING)
                || (pass.label().isEmpty()
                        && (state.is(Late.TERMINAL_CONFIRMED)
                                || pass.project().github().labelsWeApplied(pass.number()).stream()
                                        .flatMap(name -> Label.of(List.of(name)).stream())
                                        .reduce((earlier, later) -> later)
                                        .equals(Optional.of(Label.REJECTED))));
    }

    Step begin() {
        var state = pass.state();
        var old = cancelled.identity();
        var target = pass.setting(Setting.DECOMPOSE) ? Label.DECOMPOSING : Label.IMPLEMENTING;
        var pending = new LateEvent.LateRestart(LateEvents.of(state), "pending", old.cycleId(), target.wireName());
        // Left in place, the cancelled commits would be taken for the new cycle's work.
        var branch = new DeleteBranch(
                pass.branch(),
                pass.findPull()
                        .filter(pull -> !pull.open())
                        .map(PullRequest::head)
                        .orElse(""));
        var backup = "refs/orchestrator/cancelled/%s/issue-%d/cycle-%d"
                .formatted(pass.project().git().names().branchSegment(), pass.number(), old.cycleId());
        var work = pass.checkouts().worktree().branchTip();
        work.ifPresent(commit -> pass.project().git().setRef(backup, commit));
        state.keepOnly(
                Keys.OWN_COMMENTS,
                Keys.RUNS_FINISHED,
                Keys.TOKENS,
                Keys.COST,
                Keys.COST_SOURCES,
                Keys.RUN_ALLOWANCE,
                Keys.COST_ALLOWANCE,
                Keys.RUNS_CHARGED,
                Keys.DEV_RETIREMENT,
                Family.PARENT,
                Late.ANCESTRY);
        state.set(
                Late.IDENTITY,
                new Late.Identity(
                        old.cycleId() + 1,
                        0,
                        old.rootIssue(),
                        pass.number(),
                        state.get(Late.ANCESTRY).map(Late.Ancestry::depth).orElse(0)));
        var text = Text.paragraphs(
                ":arrows_counterclockwise: Starting this issue afresh, as cycle %d.".formatted(old.cycleId() + 1),
                work.map(commit -> "The cancelled work, %s, is kept in the daemon's clone as `%s`."
                                .formatted(commit, backup))
                        .orElse(""));
        return Step.none()
                .then(branch)
                .then(PostComment.once(
                        pass,
                        pass.number(),
                        text,
                        LateCycle.of(state).orElseThrow().marker("late-restart")))
                .then(MoveLabel.of(pass, target))
                .emit(pending)
                .emit(new LateEvent.LateRestart(LateEvents.of(state), "reconciled", old.cycleId(), null));
    }
}
