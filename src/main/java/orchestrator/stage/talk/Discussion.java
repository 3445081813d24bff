package orchestrator.stage.talk;

import java.util.List;
import orchestrator.agent.Ending;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Finish;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;

/** Discussion: an agent and the maintainer settle a design in rounds, and it ends in a pull request with the plan alone. */
public final class Discussion implements Stage {
    private static final Park[] BLOCKED_CHECKOUT = {
        Park.DISCUSSION_COMMITS,
        Park.DISCUSSION_DIRTY,
        Park.DISCUSSION_STRANDED,
        Park.DISCUSSION_UNREADABLE_WORKTREE,
        Park.DISCUSSION_PLAN_INVALID,
        Park.DISCUSSION_PUSH_FAILED
    };

    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        var settled = new Plan(pass).follow();
        if (settled.isPresent()) {
            return settled.get();
        }
        var input = pass.conversation().unread();
        boolean answering =
                state.park().filter(park -> park.of(Label.DISCUSSION)).isPresent();
        var followUp = FollowUp.to(pass, input, "discussion-reply");
        if (answering && followUp.isEmpty()) {
            return Step.none();
        }
        var worktree = pass.checkouts().open();
        var anchor = state.get(Keys.ROUND_ANCHOR).orElse(worktree.head());
        if (!worktree.head().equals(anchor) && (state.is(Keys.ROUND_OPEN) || !state.parked())) {
            // A round died or was paused after its commit.
            input.quoted().markRead(state);
            return new Plan(pass).publish();
        }
        var changes = worktree.changes();
        if (!worktree.head().equals(anchor) || !changes.isEmpty()) {
            return state.parked(BLOCKED_CHECKOUT)
                    ? Step.none()
                    : parkOnCheckout(
                            pass,
                            changes.isEmpty()
                                    ? Park.DISCUSSION_COMMITS
                                    : answering ? Park.DISCUSSION_DIRTY : Park.DISCUSSION_STRANDED,
                            changes);
        }
        var base = pass.checkouts().base();
        if (!state.has(Keys.PULL) && pass.history().contains(base, anchor) && !state.has(Keys.ROUND_ANCHOR)) {
            worktree.move(anchor, base);
        }
        state.set(Keys.ROUND_BRANCH, pass.branch());
        state.set(Keys.ROUND_ANCHOR, worktree.head());
        state.set(Keys.ROUND_BASE, base);
        state.set(Keys.ROUND_OPEN, true);
        var opening = pass.prompts().render("discussion");
        return Step.none()
                .launch(
                        answering
                                ? Launch.resume(Task.DISCUSS_REPLY, followUp.orElseThrow(), opening, input.quoted())
                                : Launch.fresh(Task.DISCUSS, opening, input.quoted()));
    }

    @Override
    public Step after(Run run, Pass pass) {
        var parks = pass.parks();
        if (!pass.issue().open()) {
            return new Finish(pass).abandoned();
        }
        if (run.committed()) {
            return new Plan(pass).publish();
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return parks.park(Park.DISCUSSION_TIMEOUT, run.trouble(pass), FollowUp.TRY_AGAIN);
        }
        var changes = pass.checkouts().open().changes();
        if (!changes.isEmpty()) {
            return parkOnCheckout(pass, Park.DISCUSSION_DIRTY, changes);
        }
        return run.spoke()
                ? parks.park(
                        Park.DISCUSSION_RESPONSE,
                        "The discussion so far:\n\n"
                                + pass.quoting().words(run.outcome().reply()),
                        "Reply with your answers. Once you agree on the design, say so, and the plan will be written.")
                : parks.park(Park.DISCUSSION_SILENT, run.trouble(pass), FollowUp.TRY_AGAIN);
    }

    private static Step parkOnCheckout(Pass pass, Park park, List<String> changes) {
        return pass.parks()
                .park(
                        park,
                        Text.paragraphs(
                                "The worktree has " + (changes.isEmpty() ? "commits" : "changes")
                                        + " that no round accounts for. I have left them untouched.",
                                pass.quoting().paths(changes)),
                        Plan.resetAdvice(pass));
    }
}
