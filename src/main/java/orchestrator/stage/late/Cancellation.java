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
import orchestrator.workflow.Guard;
import orchestrator.workflow.Meter;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.ClosePull;
import orchestrator.workflow.effect.DeleteBranch;
import orchestrator.workflow.effect.HoldPull;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.late.LateEvents;
import orchestrator.workflow.late.Leftovers;

/** Closing an issue cancels its late cycle for good. Taking the rejected label off afterwards starts a new one. */
public final class Cancellation implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        var found = LateCycle.of(pass.state());
        if (found.isEmpty() || pass.wears(Label.DONE)) {
            return Optional.empty();
        }
        var cycle = found.get();
        if (cycle.status() == LateCycle.Status.CANCELLED) {
            return Optional.of(
                    pass.wears(Label.REJECTED)
                            ? Step.none()
                            : mayRestart(pass, cycle) ? restart(pass, cycle) : end(pass, cycle));
        }
        if (!mark(pass, cycle)) {
            return Optional.empty();
        }
        return Optional.of(PostComment.once(
                        pass,
                        pass.number(),
                        ":no_entry_sign: This issue was closed, so its size gate cycle %d is cancelled."
                                .formatted(cycle.identity().cycleId()),
                        closeReceipt(cycle))
                .again());
    }

    @Override
    public void whileHeld(Pass pass) {
        LateCycle.of(pass.state())
                .filter(cycle -> cycle.status() != LateCycle.Status.CANCELLED)
                .ifPresent(cycle -> mark(pass, cycle));
    }

    /** A close counts even if the issue is open again by now. */
    private static boolean mark(Pass pass, LateCycle cycle) {
        var state = pass.state();
        boolean closed = !pass.issue().open()
                || (pass.turn().sawClosed() && cycle.frozen().isPresent())
                || pass.said(pass.number(), closeReceipt(cycle)).isPresent();
        if (!closed || pass.label().filter(Label::ended).isPresent() || state.has(Keys.UMBRELLA_RESOLVED_AT)) {
            return false;
        }
        state.set(Late.CANCELLED, true);
        state.set(Late.CANCELLED_AT, pass.now());
        state.put(Late.CANCELLED_PHASE, state.get(Late.PHASE));
        state.set(Late.PHASE, Late.Phase.CANCELLING);
        state.unpark();
        pass.emit(new LateEvent.LateCancellation(LateEvents.of(state)));
        return true;
    }

    private static Step end(Pass pass, LateCycle cycle) {
        var state = pass.state();
        var held = cycle.hold()
                .map(hold -> pass.pull(hold.number()))
                .filter(pull -> pull.open() || cycle.holdNotices().contains(pull.body()));
        if (held.isPresent()) {
            var text = ":no_entry_sign: #%d was closed while this pull request was held, so it is closed too."
                    .formatted(pass.number());
            return Step.none()
                    .then(new HoldPull(false))
                    .then(new ClosePull(held.get().number(), "", text, cycle.marker("late-cancellation")))
                    .again();
        }
        if (state.is(Late.ANNOUNCED)
                && !state.damaged(Late.RESOURCES)
                && state.list(Late.RESOURCES).stream()
                        .noneMatch(resource -> resource.kind() == Late.Resource.Kind.BRANCH)) {
            new Late.Resource(Late.Resource.Kind.BRANCH, pass.branch(), Late.Resource.State.PENDING).enter(state);
        }
        if (pass.wears(Label.QUESTION)) {
            return Step.none();
        }
        // This move is a repair, and is made from any label.
        return new Leftovers(pass)
                .settleThen(() -> Step.none()
                        .pin(later -> later.set(Late.TERMINAL, cycle.identity().cycleId()))
                        .then(new Meter(pass)
                                .receipt()
                                .filter(receipt -> !state.has(Late.TERMINAL))
                                .map(Step.none()::say)
                                .orElse(Step.none()))
                        .then(MoveLabel.of(pass, Label.REJECTED))
                        .pin(later -> later.set(Late.TERMINAL_CONFIRMED, true)));
    }

    /** Only an operator's removal of a rejected label that we really applied. */
    private static boolean mayRestart(Pass pass, LateCycle cycle) {
        if (!pass.issue().open()
                || pass.label().isPresent()
                || !pass.state().holds(Late.TERMINAL, cycle.identity().cycleId())) {
            return false;
        }
        return pass.state().is(Late.TERMINAL_CONFIRMED)
                || pass.project().github().labelsWeApplied(pass.number()).stream()
                        .flatMap(name -> Label.of(List.of(name)).stream())
                        .reduce((earlier, later) -> later)
                        .equals(Optional.of(Label.REJECTED));
    }

    private static Step restart(Pass pass, LateCycle cancelled) {
        var state = pass.state();
        var old = cancelled.identity();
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
                .moveTo(pass.setting(Setting.DECOMPOSE) ? Label.DECOMPOSING : Label.IMPLEMENTING)
                .emit(new LateEvent.LateRestart(LateEvents.of(state), "reconciled", old.cycleId()));
    }

    private static String closeReceipt(LateCycle cycle) {
        return cycle.marker("late-close-observed");
    }
}
