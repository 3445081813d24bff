package orchestrator.stage.talk;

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
    /** Parks whose notice has already asked for the checkout to be repaired. */
    private static final Park[] REPAIR_ASKED = {
        Park.DISCUSSION_COMMITS,
        Park.DISCUSSION_DIRTY,
        Park.DISCUSSION_STRANDED,
        Park.DISCUSSION_UNREADABLE_WORKTREE,
        Park.DISCUSSION_PLAN_INVALID,
        Park.DISCUSSION_PUSH_FAILED
    };

    @Override
    public Step next(Pass pass) {
        return new Plan(pass).follow().orElseGet(() -> round(pass));
    }

    private static Step round(Pass pass) {
        var state = pass.state();
        var input = pass.conversation().unread();
        boolean answering = FollowUp.awaited(pass, Label.DISCUSSION);
        var followUp = FollowUp.to(pass, input, "discussion-reply");
        if (answering && followUp.isEmpty()) {
            return Step.none();
        }
        var checkout = Inspection.of(pass);
        boolean moved = checkout.tip().filter(new Anchor(pass)::leftBy).isPresent();
        if (moved && !checkout.unreadable() && (state.is(Keys.ROUND_OPEN) || !state.parked())) {
            // A round died or was paused after its commit.
            return new Plan(pass).publish();
        }
        if (moved || !checkout.clean()) {
            var dirty = answering ? Park.DISCUSSION_DIRTY : Park.DISCUSSION_STRANDED;
            // The reply stays unread, and GitHub will not tell us of the repair.
            return (state.parked(REPAIR_ASKED)
                            ? Step.none()
                            : parkOn(pass, checkout, moved ? Park.DISCUSSION_COMMITS : dirty))
                    .retryLater();
        }
        new Anchor(pass).drop();
        var opening = pass.prompts().render("discussion");
        return Step.none()
                .launch(
                        answering
                                ? Launch.resume(Task.DISCUSS_REPLY, followUp.orElseThrow(), opening, input.quoted())
                                : Launch.fresh(Task.DISCUSS, opening, input.quoted()));
    }

    @Override
    public Step after(Run run, Pass pass) {
        if (!pass.issue().open()) {
            return new Finish(pass).abandoned();
        }
        var parks = pass.parks();
        var checkout = Inspection.of(pass);
        if (run.committed() && checkout.tip().isPresent()) {
            return new Plan(pass).publish();
        }
        if (run.ended(Ending.TIMED_OUT) && !checkout.unreadable()) {
            return parks.park(Park.DISCUSSION_TIMEOUT, run.trouble(pass), FollowUp.TRY_AGAIN);
        }
        if (!checkout.clean()) {
            return parkOn(pass, checkout, Park.DISCUSSION_DIRTY);
        }
        return run.spoke()
                ? parks.park(
                        Park.DISCUSSION_RESPONSE,
                        "The discussion so far:\n\n"
                                + pass.quoting().words(run.outcome().reply()),
                        "Reply with your answers. Once you agree on the design, say so, and the plan will be written.")
                : parks.park(Park.DISCUSSION_SILENT, run.trouble(pass), FollowUp.TRY_AGAIN);
    }

    private static Step parkOn(Pass pass, Inspection checkout, Park ifReadable) {
        if (checkout.unreadable()) {
            return pass.parks()
                    .park(
                            Park.DISCUSSION_UNREADABLE_WORKTREE,
                            checkout.findings(pass),
                            "I have left it untouched. Inspect it, repair or delete it, and then reply here if you have not yet.");
        }
        return pass.parks()
                .park(
                        ifReadable,
                        Text.paragraphs(
                                "The worktree has %s that no agreed plan accounts for. I have left them untouched."
                                        .formatted(ifReadable == Park.DISCUSSION_COMMITS ? "commits" : "changes"),
                                checkout.findings(pass)),
                        new Anchor(pass).resetAdvice());
    }
}
