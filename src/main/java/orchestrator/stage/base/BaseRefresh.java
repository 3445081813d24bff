package orchestrator.stage.base;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.delivery.Conflicts;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.Worktree;
import orchestrator.publish.FollowBase;
import orchestrator.publish.ForkPoint;
import orchestrator.review.FixRound;
import orchestrator.sizegate.ExemptionState;
import orchestrator.sizegate.GateState;
import orchestrator.stage.Guard;
import orchestrator.state.Label;

/** Keeps an unpublished checkout on the moving base, and under BASE_REFRESH=always every pull request too. */
public final class BaseRefresh implements Guard {

    /** The head and base that would not rebase, so that they are not tried on every tick. */
    private static final String STUCK = "stuck";

    @Override
    public Step check(View view, Function<View, Step> rest) {
        return refresh(view).orElseGet(() -> rest.apply(view));
    }

    private static Optional<Step> refresh(View view) {
        var git = view.git();
        if (view.label().isEmpty() && git.lastKnownBase().isEmpty()) {
            // Throws, naming the branch, before an issue is picked up for a base that does not exist.
            view.baseTip();
        }
        if (!git.hasFolder()) {
            return Optional.empty();
        }
        if (view.retrying()) {
            return stuckFix(view);
        }
        var rebase = new Rebase(view);
        if (!rebase.voidsNothing()) {
            return Optional.empty();
        }
        if (view.wears(Label.IMPLEMENTING)) {
            return beforePullRequest(view);
        }
        if (rebase.peopleAreWaiting()) {
            return Optional.empty();
        }
        // A merge would bring back a commit that was forced off the base, so such a pull request never waits.
        boolean due = view.setting(Setting.BASE_REFRESH) == Setting.Refreshes.ALWAYS
                || !git.onBase(new ForkPoint(view).of(git.pullHead()));
        return due && rebase.possible() ? Optional.of(rebase.attempt()) : Optional.empty();
    }

    /** Nothing is published yet, so the rebase is local. One that conflicts waits for the pull request. */
    private static Optional<Step> beforePullRequest(View view) {
        if (Branch.of(view).published()) {
            return Optional.empty();
        }
        var base = view.git().base();
        var checkout = view.git().open();
        var head = checkout.head();
        if (new ForkPoint(view).upToDate(head)
                || ExemptionState.of(view).names(head)
                || checkout.note(STUCK).equals(Optional.of(head + base))
                || checkout.checkedOutElsewhere()
                || !Rebase.clean(checkout)) {
            return Optional.empty();
        }
        if (new ForkPoint(view).trial() instanceof Worktree.Rebase.Clean rebased) {
            return Optional.of(Step.of(new FollowBase(head, rebased.commit())).continueNow());
        }
        checkout.note(STUCK, head + base);
        return Optional.empty();
    }

    /** A reviewer's fix that could not be pushed keeps the refresh away, so the conflict stage pushes and rebases it. */
    private static Optional<Step> stuckFix(View view) {
        var git = view.git();
        return view.wears(Label.FIXING)
                        && FixRound.of(view).fromReview()
                        && GateState.of(view).misses() == 0
                        && git.position() == Checkouts.Position.AHEAD
                        && !git.upToDate(git.open().head())
                        && Rebase.clean(git.open())
                ? Optional.of(new Conflicts(view)
                        .enter(
                                "`%s` has moved to %s while a fix waited to be pushed, so I will push the fix and rebase it."
                                        .formatted(view.target().baseBranch(), view.baseTip())))
                : Optional.empty();
    }
}
