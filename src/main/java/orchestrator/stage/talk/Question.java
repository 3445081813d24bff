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
import orchestrator.workflow.effect.DeleteBranch;

/** Question: a read-only agent answers from the code, and follows up in the same session. Nothing is ever pushed. */
public final class Question implements Stage {
    @Override
    public Step next(Pass pass) {
        if (!pass.issue().open()) {
            return close(pass);
        }
        var input = pass.conversation().unread();
        var opening = pass.prompts().render("question");
        if (!FollowUp.awaited(pass, Label.QUESTION)) {
            return Step.none().launch(Launch.fresh(Task.QUESTION, opening, input.quoted()));
        }
        var followUp = FollowUp.to(pass, input, "question-reply");
        if (followUp.isPresent()) {
            return Step.none().launch(Launch.resume(Task.QUESTION_REPLY, followUp.get(), opening, input.quoted()));
        }
        if (pass.state().parked(Park.QUESTION_ANSWER, Park.QUESTION_SILENT)
                && pass.checkouts().worktree().exists()
                && Inspection.of(pass).clean()) {
            tidy(pass);
        }
        return Step.none();
    }

    @Override
    public Step after(Run run, Pass pass) {
        var parks = pass.parks();
        if (!pass.issue().open()) {
            return close(pass);
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return parks.park(Park.QUESTION_TIMEOUT, run.trouble(pass), FollowUp.TRY_AGAIN);
        }
        var checkout = Inspection.of(pass);
        // A round that was paused, or an earlier one, may have made the commit.
        var stray = checkout.tip().filter(tip -> run.committed() || !HandOver.vouched(pass, tip));
        if (stray.isPresent() || !checkout.clean()) {
            return parks.park(
                    stray.isPresent() ? Park.QUESTION_COMMITS : Park.QUESTION_DIRTY,
                    Text.paragraphs(
                            "The agent must only read, but the worktree has %s. Nothing was pushed, and it is kept for you to inspect."
                                    .formatted(stray.map(tip -> "the commit " + tip)
                                            .orElse("changed")),
                            checkout.findings(pass)),
                    "Keep what you want, run %s there, and then reply here to ask again."
                            .formatted(Inspection.reset(HandOver.safeCommit(pass))));
        }
        tidy(pass);
        return run.spoke()
                ? parks.park(
                        Park.QUESTION_ANSWER,
                        "Here is the answer:\n\n"
                                + pass.quoting().words(run.outcome().reply()),
                        "Reply to follow up, or close the issue if that settles it.")
                : parks.park(Park.QUESTION_SILENT, run.trouble(pass), FollowUp.TRY_AGAIN);
    }

    /** The session outlives the checkout. A branch with an earlier stage's work on it stays. */
    private static void tidy(Pass pass) {
        var worktree = pass.checkouts().worktree();
        if (pass.checkouts().work().isEmpty()) {
            worktree.removeWithBranch();
        } else {
            worktree.remove();
        }
    }

    private static Step close(Pass pass) {
        pass.state().set(Keys.QUESTION_CLOSED_AT, pass.now());
        return new Finish(pass).as(Label.DONE, Step.none().then(new DeleteBranch(pass.branch(), "")));
    }
}
