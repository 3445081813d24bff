package orchestrator.stage.base;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Surface;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.PullRequest;
import orchestrator.review.PingState;
import orchestrator.review.RebaseState;
import orchestrator.review.ReportState;
import orchestrator.run.Launch;
import orchestrator.run.Task;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Markers;

/**
 * Rebases a pull request when that is of use: a person asks for it, it conflicts, GitHub wants it up to date and its
 * turn has come, or the developer is about to work on it anyway.
 */
public final class NeededRebase implements Guard {
    private static final Set<Task> NEW_WORK = Set.of(Task.FINDINGS, Task.FEEDBACK, Task.CHECKS, Task.DRIFT);
    private static final Duration SOONEST = Duration.ofSeconds(1);

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (view.retrying()
                || !view.wears(Label.VALIDATING, Label.DOCUMENTING, Label.IN_REVIEW, Label.FIXING)
                || view.openPull().isEmpty()) {
            return rest.apply(view);
        }
        return onCommand(view)
                .orElseGet(() -> view.setting(Setting.BASE_REFRESH) == Setting.Refreshes.ALWAYS
                                || !view.git().hasFolder()
                        ? rest.apply(view)
                        : forGitHub(view)
                                .orElseGet(() ->
                                        beforeNewWork(view, lookingAgain(view).then(rest.apply(view)))));
    }

    /** Words that come with the command go to the developer, and the rebase comes before that run. */
    private static Optional<Step> onCommand(View view) {
        var input = new Conversation(view).unread();
        var command = input.items().stream()
                .filter(item -> OperatorCommand.REBASE.bare(item.comment().body()))
                .reduce((earlier, later) -> later);
        var rebase = new Rebase(view);
        if (command.isEmpty() || rebase.peopleAreWaiting() || (!rebase.voidsNothing() && !view.parked())) {
            return Optional.empty();
        }
        int on = command.get().surface() == Surface.ISSUE
                ? view.number()
                : view.pull().number();
        var receipt = Markers.receipt("rebase " + command.get().comment().id());
        // A continue beside it stays unread, for the park that it answers.
        var read = Step.of(
                input.leading(item -> OperatorCommand.REBASE.bare(item.comment().body()) || !view.parked())
                        .markedRead());
        if (view.said(on, receipt).isPresent()) {
            return Optional.empty();
        }
        if (rebase.voidsNothing() && rebase.possible()) {
            return Optional.of(read.then(rebase.attempt()));
        }
        var why = rebase.upToDate()
                ? "#%d is already up to date with `%s`."
                        .formatted(view.pull().number(), view.target().baseBranch())
                : "I can't rebase #%d now, since %s. Ask again afterwards."
                        .formatted(
                                view.pull().number(),
                                view.parked()
                                        ? "this issue waits for an answer to my last notice"
                                        : "its checkout has work that is not pushed yet");
        return Optional.of(read.then(PostComment.plain(on, ":information_source: " + why, receipt))
                .continueNow());
    }

    private static Optional<Step> forGitHub(View view) {
        var pull = view.pull();
        var rebase = new Rebase(view);
        boolean needed = pull.mergeable().equals(Optional.of(false))
                || (mustCatchUp(view) && !awaitsItsPing(view) && new MergeOrder(view).isNext());
        return needed && rebase.voidsNothing() && !rebase.peopleAreWaiting() && rebase.possible()
                ? Optional.of(rebase.attempt())
                : Optional.empty();
    }

    /** The developer then builds on the base as it is. Once is enough, or a busy base would put the run off for ever. */
    private static Step beforeNewWork(View view, Step decided) {
        var rebase = new Rebase(view);
        boolean due = decided.job(Launch.class)
                        .filter(launch -> NEW_WORK.contains(launch.task()))
                        .isPresent()
                && !view.parked()
                && !ReportState.of(view).hasDraft()
                && !RebaseState.of(view).made(view.pull().head());
        return (due && rebase.possible() ? rebase.attemptIfFree() : Optional.<Step>empty()).orElse(decided);
    }

    /** No list shows that GitHub has worked out what a move of the base means, or that an older pull request has stepped aside. */
    private static Step lookingAgain(View view) {
        if (view.wears(Label.IN_REVIEW) && view.pull().mergeable().isEmpty()) {
            return Step.none()
                    .wakeAt(view.now()
                            .plus(SOONEST)
                            .plus(view.github()
                                    .merging()
                                    .undecidedFor(view.pull().number())));
        }
        return mustCatchUp(view) ? Step.none().retryLater() : Step.none();
    }

    private static boolean mustCatchUp(View view) {
        return view.wears(Label.IN_REVIEW) && view.pull().mergeState() == PullRequest.MergeState.BEHIND;
    }

    /** A base that moves faster than the checks finish must not keep people from ever being told. */
    private static boolean awaitsItsPing(View view) {
        return RebaseState.of(view).made(view.pull().head())
                && !PingState.of(view).standsFor(view.pull().head());
    }
}
