package orchestrator.stage.fixing;

import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Parks;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.review.FixRound;
import orchestrator.review.ReviewState;
import orchestrator.run.HostState;
import orchestrator.run.Run;
import orchestrator.stage.Stage;
import orchestrator.state.Park;

/**
 * Fixing: the developer answers the reviewer's findings, people's feedback or failed checks, once people have been quiet
 * for a while. What it changes is pushed with its report, and reviewed again.
 */
public final class Fixing implements Stage {
    @Override
    public Step next(View view) {
        var input = new Conversation(view).unread();
        if (view.parked()) {
            return awaitReply(view, input);
        }
        var requests = new FixRequests(view);
        var result = new FixResult(view);
        return result.publishSavedReport(input)
                .or(() -> HostState.of(view).lostFinishedWork() ? requests.replay(input) : Optional.empty())
                .or(requests::findings)
                .or(() -> requests.feedbackOnceQuiet(input))
                .or(requests::failedChecks)
                .or(requests::failedVerifyCommand)
                .orElseGet(result::closeRound);
    }

    @Override
    public Step after(Run run, View view) {
        return view.after(
                ReviewState.verdictSpent().and(FixRound.pushRetried(false)), next -> new FixResult(next).of(run));
    }

    private static Step awaitReply(View view, Input input) {
        var requests = new FixRequests(view);
        var parks = new Parks(view);
        if (input.hasContinue()) {
            return (parks.lift() == Park.Lift.CONTINUE ? requests.replay(input) : Optional.<Step>empty())
                    .orElseGet(() -> input.hasWords() ? requests.feedback(input) : parks.refuseContinue(input));
        }
        return requests.feedbackOnceQuiet(input)
                .orElseGet(() -> FixRound.of(view).fromReview() ? new FixResult(view).afterTimeout() : Step.none());
    }
}
