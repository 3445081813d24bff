package orchestrator.stage.talk;

import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.delivery.Finish;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.Launch;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.stage.Stage;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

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
    public Step next(View view) {
        return endingTheRound(new Plan(view).follow(Discussion::round));
    }

    @Override
    public Step after(Run run, View view) {
        return endingTheRound(judge(run, view));
    }

    /** Whatever the issue parks on is the outcome of its round. */
    private static Step endingTheRound(Step step) {
        return step.with(DiscussionState.roundEnded().onlyIf(step.parks()));
    }

    private static Step round(View view) {

        var input = new Conversation(view).unread();
        boolean answering = FollowUp.awaited(view, Label.DISCUSSION);
        var followUp = FollowUp.to(view, input, "discussion-reply");
        if (answering && followUp.isEmpty()) {
            return Step.none();
        }
        var checkout = Inspection.of(view);
        boolean moved = checkout.tip().filter(new Anchor(view)::leftBy).isPresent();
        if (moved && !checkout.unreadable() && (DiscussionState.of(view).roundOpen() || !view.parked())) {
            // A round died or was paused after its commit.
            return new Plan(view).publish();
        }
        if (moved || !checkout.clean()) {
            var dirty = answering ? Park.DISCUSSION_DIRTY : Park.DISCUSSION_STRANDED;
            // The reply stays unread, and GitHub will not tell us of the repair.
            return (view.parked(REPAIR_ASKED)
                            ? Step.none()
                            : parkOn(view, checkout, moved ? Park.DISCUSSION_COMMITS : dirty))
                    .retryLater();
        }

        var opening = new Prompts(view).render("discussion");
        return new Anchor(view)
                .drop()
                .then(Step.start(
                        answering
                                ? Launch.resume(Task.DISCUSS_REPLY, followUp.orElseThrow(), opening, input.quoted())
                                : Launch.fresh(Task.DISCUSS, opening, input.quoted())));
    }

    private static Step judge(Run run, View view) {
        if (!view.issue().open()) {
            return new Finish(view).abandoned();
        }

        var checkout = Inspection.of(view);
        if (run.committed() && checkout.tip().isPresent()) {
            return new Plan(view).publish();
        }
        if (run.ended(Ending.TIMED_OUT) && !checkout.unreadable()) {
            return Step.park(Park.DISCUSSION_TIMEOUT, run.trouble(view), FollowUp.TRY_AGAIN);
        }
        if (!checkout.clean()) {
            return parkOn(view, checkout, Park.DISCUSSION_DIRTY);
        }
        return run.spoke()
                ? Step.park(
                        Park.DISCUSSION_RESPONSE,
                        "The discussion so far:\n\n"
                                + view.quoting().words(run.outcome().reply()),
                        "Reply with your answers. Once you agree on the design, say so, and the plan will be written.")
                : Step.park(Park.DISCUSSION_SILENT, run.trouble(view), FollowUp.TRY_AGAIN);
    }

    private static Step parkOn(View view, Inspection checkout, Park ifReadable) {
        if (checkout.unreadable()) {
            return Step.park(
                    Park.DISCUSSION_UNREADABLE_WORKTREE,
                    checkout.findings(view),
                    "I have left it untouched. Inspect it, repair or delete it, and then reply here if you have not yet.");
        }
        return Step.park(
                ifReadable,
                Text.paragraphs(
                        "The worktree has %s that no agreed plan accounts for. I have left them untouched."
                                .formatted(ifReadable == Park.DISCUSSION_COMMITS ? "commits" : "changes"),
                        checkout.findings(view)),
                new Anchor(view).resetAdvice());
    }
}
