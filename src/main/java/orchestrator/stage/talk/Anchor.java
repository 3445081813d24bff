package orchestrator.stage.talk;

import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.workflow.Pass;

/** The commit that a discussion's checkout stood on when its last round began. Whatever lies past it must be accounted for. */
record Anchor(Pass pass) {
    /** Records where the next round begins, and the base that its commit will be measured against. */
    void drop() {
        var state = pass.state();
        var checkouts = pass.checkouts();
        var worktree = checkouts.open();
        var base = checkouts.base();
        if (pass.findPull().filter(PullRequest::open).isPresent()) {
            checkouts.catchUp();
        } else if (!state.has(Keys.ROUND_ANCHOR) && !worktree.head().equals(base) && onBase(worktree.head())) {
            worktree.move(worktree.head(), base);
        }
        state.set(Keys.ROUND_BRANCH, pass.branch());
        state.set(Keys.ROUND_ANCHOR, worktree.head());
        state.set(Keys.ROUND_BASE, base);
        state.set(Keys.ROUND_OPEN, true);
    }

    /** A checkout that was lost comes back on the pull request or on a newer base, and that is nobody's commit. */
    boolean leftBy(String tip) {
        return pass.state()
                .get(Keys.ROUND_ANCHOR)
                .filter(anchor -> !anchor.equals(tip)
                        && pass.findPull()
                                .filter(pull -> pull.head().equals(tip))
                                .isEmpty()
                        && !(onBase(tip) && (onBase(anchor) || !pass.history().has(anchor))))
                .isPresent();
    }

    String resetAdvice() {
        return "In the issue's worktree, keep what you want, run %s, and then reply here if you have not yet."
                .formatted(Inspection.reset(pass.state().get(Keys.ROUND_ANCHOR).orElse("HEAD")));
    }

    private boolean onBase(String commit) {
        return pass.history().contains(pass.checkouts().base(), commit);
    }
}
