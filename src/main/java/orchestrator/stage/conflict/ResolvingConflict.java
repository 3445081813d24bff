package orchestrator.stage.conflict;

import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.review.PingState;
import orchestrator.run.Run;
import orchestrator.stage.Stage;
import orchestrator.state.Park;

/**
 * Resolving conflict: the branch is rebased onto the base, by the developer where git can't, pushed, and reviewed again.
 * Nothing runs over a commit that someone else has pushed, and the rounds are limited.
 */
public final class ResolvingConflict implements Stage {
    @Override
    public Step next(View view) {
        return view.after(
                PingState.parkLifted(),
                next -> new Placement(next).parkIfUnreadable().orElseGet(() -> {
                    try {
                        return decide(next);
                    } catch (GitFailure e) {
                        return next.git().parkOn(e, Park.UNREADABLE_WORKTREE, "I could not read the checkout.");
                    }
                }));
    }

    @Override
    public Step after(Run run, View view) {
        return new Resolver(view).after(run);
    }

    private static Step decide(View view) {
        var placement = new Placement(view);
        var round = new Round(view);
        var resolver = new Resolver(view);
        return placement
                .parkIfOvertaken()
                .or(round::countWhatIsPushed)
                .or(resolver::showEdit)
                .or(round::postSavedReport)
                .or(round::pushUncountedResult)
                .or(resolver::hearReplies)
                .or(resolver::finishOpenRebase)
                .orElseGet(() -> placement.level() ? new Rebase(view).attempt() : round.pushLeftovers());
    }
}
