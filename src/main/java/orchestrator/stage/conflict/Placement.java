package orchestrator.stage.conflict;

import java.util.Optional;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.WorkState;
import orchestrator.review.ConflictState;
import orchestrator.review.DocsState;
import orchestrator.run.Run;
import orchestrator.state.Park;

/** Where a conflict's checkout stands against the pull request, and so whether a push may replace that head. */
record Placement(View view) {
    Optional<Step> parkIfUnreadable() {
        var git = view.git();
        return git.parkIfItFails(
                        this::fetch, Park.FETCH_FAILED, "I could not fetch `" + git.branch() + "` and its base.")
                .or(() -> git.parkIfItFails(this::local, Park.UNREADABLE_HEAD, "I could not read the checkout's HEAD."))
                .or(() -> git.parkIfItFails(
                        this::overtaken,
                        Park.UNREADABLE_DIVERGENCE,
                        "I could not compare the checkout with the pull request."));
    }

    /** Whatever this stage makes is force-pushed, so nothing runs over someone's push, not even on a reply. */
    Optional<Step> parkIfOvertaken() {
        return overtaken()
                ? Optional.of(
                        Step.parkOnce(
                                Park.DIVERGED_BRANCH,
                                "The pull request is at " + view.pull().head()
                                        + ", which the checkout lacks: someone has pushed to it. I have overwritten nothing.",
                                "Change the label to `workflow:validating` and reply here, and the developer will take their commits in. Or bring them into the issue's worktree yourself, and then reply."))
                : Optional.empty();
    }

    /** Whether the branch is at the pull request's head. A rebase may be open on it. */
    boolean branchIsLevel() {
        return local().equals(view.pull().head());
    }

    boolean level() {
        return branchIsLevel() && !view.git().open().rebasing();
    }

    /** The pull request's head, if the run's work began from it and so may be pushed over it. Otherwise empty. */
    String replaceableBy(Run run) {
        var head = view.git().pullHead();
        return run.builtOn().equals(head) || ConflictState.of(view).mayReplace(head) ? head : "";
    }

    private void fetch() {
        try {
            view.git().pullHead();
            view.git().base();
        } finally {
            view.git().confirmPull();
        }
    }

    /** The checkout's commit, proved readable. During a rebase it is the branch that counts, not HEAD. */
    private String local() {
        var checkout = view.git().open();
        return view.git()
                .history()
                .commit(checkout.branchTip().filter(tip -> checkout.rebasing()).orElseGet(checkout::head))
                .id();
    }

    /** Whether the pull request has commits that the checkout never had. */
    private boolean overtaken() {
        var position = view.git().positionOf(local());
        return position == Checkouts.Position.BEHIND || (position == Checkouts.Position.DIVERGED && !rewritesTheHead());
    }

    private boolean rewritesTheHead() {
        var head = view.pull().head();
        return ConflictState.of(view).mayReplace(head)
                || WorkState.of(view).rewrittenFrom().equals(Optional.of(head))
                || (DocsState.of(view).lookedAt(head) && view.git().upToDate(local()));
    }
}
