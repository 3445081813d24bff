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
        if (pass.state().park().filter(park -> park.of(Label.QUESTION)).isEmpty()) {
            return Step.none().launch(Launch.fresh(Task.QUESTION, opening, input.quoted()));
        }
        return FollowUp.to(pass, input, "question-reply")
                .map(prompt -> Step.none().launch(Launch.resume(Task.QUESTION_REPLY, prompt, opening, input.quoted())))
                .orElse(Step.none());
    }

    @Override
    public Step after(Run run, Pass pass) {
        var parks = pass.parks();
        var worktree = pass.checkouts().open();
        if (!pass.issue().open()) {
            return close(pass);
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return parks.park(Park.QUESTION_TIMEOUT, run.trouble(pass), FollowUp.TRY_AGAIN);
        }
        var changes = worktree.changes();
        if (run.committed() || !changes.isEmpty()) {
            return parks.park(
                    run.committed() ? Park.QUESTION_COMMITS : Park.QUESTION_DIRTY,
                    Text.paragraphs(
                            "The agent must only read, but it "
                                    + (run.committed() ? "committed " + run.headAfter() : "changed files")
                                    + ". Nothing was pushed, and the worktree is kept for you to inspect.",
                            pass.quoting().paths(changes)),
                    "Reset the worktree, then reply here to ask again.");
        }
        worktree.remove();
        return run.spoke()
                ? parks.park(
                        Park.QUESTION_ANSWER,
                        "Here is the answer:\n\n"
                                + pass.quoting().words(run.outcome().reply()),
                        "Reply to follow up, or close the issue if that settles it.")
                : parks.park(Park.QUESTION_SILENT, run.trouble(pass), FollowUp.TRY_AGAIN);
    }

    private static Step close(Pass pass) {
        pass.state().set(Keys.QUESTION_CLOSED_AT, pass.now());
        return new Finish(pass).as(Label.DONE, Step.none().then(new DeleteBranch(pass.branch(), "")));
    }
}
