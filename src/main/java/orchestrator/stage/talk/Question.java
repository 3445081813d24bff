package orchestrator.stage.talk;

import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.delivery.Finish;
import orchestrator.engine.Milestone;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.DeleteBranch;
import orchestrator.publish.RemoveCheckout;
import orchestrator.run.Launch;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.stage.Stage;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Question: a read-only agent answers from the code, and follows up in the same session. Nothing is ever pushed. */
public final class Question implements Stage {
    @Override
    public Step next(View view) {
        if (!view.issue().open()) {
            return close(view);
        }
        var input = new Conversation(view).unread();
        var opening = new Prompts(view).render("question");
        if (!FollowUp.awaited(view, Label.QUESTION)) {
            return Step.start(Launch.fresh(Task.QUESTION, opening, input.quoted()));
        }
        var followUp = FollowUp.to(view, input, "question-reply");
        if (followUp.isPresent()) {
            return Step.start(Launch.resume(Task.QUESTION_REPLY, followUp.get(), opening, input.quoted()));
        }
        if (view.parked(Park.QUESTION_ANSWER, Park.QUESTION_SILENT)
                && view.git().checkout().exists()
                && Inspection.of(view).clean()) {
            return tidy(view);
        }
        return Step.none();
    }

    @Override
    public Step after(Run run, View view) {

        if (!view.issue().open()) {
            return close(view);
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return Step.park(Park.QUESTION_TIMEOUT, run.trouble(view), FollowUp.TRY_AGAIN);
        }
        var checkout = Inspection.of(view);
        // A round that was paused, or an earlier one, may have made the commit.
        var stray = checkout.tip().filter(tip -> run.committed() || !HandOver.vouched(view, tip));
        if (stray.isPresent() || !checkout.clean()) {
            return Step.park(
                    stray.isPresent() ? Park.QUESTION_COMMITS : Park.QUESTION_DIRTY,
                    Text.paragraphs(
                            "The agent must only read, but the worktree has %s. Nothing was pushed, and it is kept for you to inspect."
                                    .formatted(stray.map(tip -> "the commit " + tip)
                                            .orElse("changed")),
                            checkout.findings(view)),
                    "Keep what you want, run %s there, and then reply here to ask again."
                            .formatted(Inspection.reset(HandOver.safeCommit(view))));
        }
        return tidy(view)
                .then(
                        run.spoke()
                                ? Step.park(
                                        Park.QUESTION_ANSWER,
                                        "Here is the answer:\n\n"
                                                + view.quoting()
                                                        .words(run.outcome().reply()),
                                        "Reply to follow up, or close the issue if that settles it.")
                                : Step.park(Park.QUESTION_SILENT, run.trouble(view), FollowUp.TRY_AGAIN));
    }

    /** The session outlives the checkout. A branch with an earlier stage's work on it stays. */
    private static Step tidy(View view) {
        return Step.of(new RemoveCheckout(
                view.git().work().isEmpty() ? RemoveCheckout.What.FOLDER_AND_BRANCH : RemoveCheckout.What.FOLDER));
    }

    private static Step close(View view) {

        return new Finish(view)
                .as(
                        Label.DONE,
                        Step.of(Milestone.QUESTION_CLOSED.at(view.now()))
                                .then(new DeleteBranch(view.git().branch(), "")));
    }
}
