package orchestrator.stage.base;

import java.util.stream.Stream;
import orchestrator.state.Keys;
import orchestrator.workflow.Checkouts.Position;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;

/** Where a conflict's checkout stands against the pull request, and so whether a push may replace that head. */
enum Placement {
    LEVEL,
    /** It has commits to push: new ones, or a rewrite of exactly the pull request's head. */
    UNPUSHED,
    /** The pull request has commits that the checkout never had. */
    OVERTAKEN;

    /** The checkout's commit, proved readable. During a rebase it is the branch that counts, not HEAD. */
    static String local(Pass pass) {
        var worktree = pass.checkouts().open();
        return pass.history()
                .commit(worktree.branchTip().filter(tip -> worktree.rebasing()).orElseGet(worktree::head))
                .id();
    }

    static Placement of(Pass pass, String local) {
        var position = pass.checkouts().positionOf(local);
        if (position == Position.LEVEL) {
            return LEVEL;
        }
        return position == Position.AHEAD || (position == Position.DIVERGED && rewritesTheHead(pass, local))
                ? UNPUSHED
                : OVERTAKEN;
    }

    /** The pull request's head, if the run's work began from it and so may be pushed over it. Otherwise empty. */
    static String replaceable(Pass pass, Run run) {
        var head = pass.checkouts().pullHead();
        return run.builtOn().equals(head) || pass.state().holds(Keys.CONFLICT_FROM, head) ? head : "";
    }

    /** Records the head that the work is built on, before anything may rewrite it. */
    static void begin(Pass pass) {
        pass.state().set(Keys.CONFLICT_FROM, pass.pull().head());
    }

    private static boolean rewritesTheHead(Pass pass, String local) {
        var state = pass.state();
        var head = pass.pull().head();
        return Stream.of(Keys.CONFLICT_FROM, Keys.BUILT_ON, Rounds.RESUMED_FROM).anyMatch(key -> state.holds(key, head))
                || (state.holds(Keys.DOCS_CHECKED, head)
                        && pass.history().contains(local, pass.checkouts().base()));
    }
}
