package orchestrator.stage.base;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.github.Comment;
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

    /** During a rebase it is the branch that counts, not HEAD. */
    static Placement of(Pass pass) {
        var worktree = pass.checkouts().open();
        var local = worktree.branchTip().filter(tip -> worktree.rebasing()).orElseGet(worktree::head);
        var position = pass.checkouts().positionOf(local);
        if (position == Position.LEVEL) {
            return LEVEL;
        }
        return position == Position.AHEAD || (position == Position.DIVERGED && rewritesTheHead(pass, local))
                ? UNPUSHED
                : OVERTAKEN;
    }

    /**
     * The pull request's head, if what the run left may be pushed over it: either the work began from that head, or a
     * person had the developer take it in and each of its commits is there. Otherwise empty.
     */
    static String replaceable(Pass pass, Run run) {
        var head = pass.checkouts().pullHead();
        var from = pass.state().get(Keys.CONFLICT_FROM);
        var earlier = Stream.concat(
                from.filter(pass.history()::has).stream(),
                Stream.of(pass.checkouts().base()));
        if (run.builtOn().equals(head)
                || from.equals(Optional.of(head))
                || (told(pass).isPresent() && pass.history().carries(run.headAfter(), head, earlier.toList()))) {
            pass.state().set(Keys.CONFLICT_FROM, head);
            return head;
        }
        return "";
    }

    static String overtakenNotice(Pass pass) {
        return "The pull request is at " + pass.pull().head()
                + ", which the checkout lacks: someone has pushed to it. I have overwritten nothing.";
    }

    /** That notice, if it was posted for the present head. */
    static Optional<Comment> told(Pass pass) {
        return pass.said(pass.number(), overtakenNotice(pass));
    }

    /** Records the head that the work is built on, before anything may rewrite it. */
    static void begin(Pass pass) {
        if (of(pass) != OVERTAKEN) {
            pass.state().set(Keys.CONFLICT_FROM, pass.pull().head());
        }
    }

    private static boolean rewritesTheHead(Pass pass, String local) {
        var state = pass.state();
        var head = pass.pull().head();
        return Stream.of(Keys.CONFLICT_FROM, Keys.BUILT_ON, Rounds.RESUMED_FROM).anyMatch(key -> state.holds(key, head))
                || (state.holds(Keys.DOCS_CHECKED, head)
                        && pass.history().contains(local, pass.checkouts().base()));
    }
}
