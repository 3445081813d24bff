package orchestrator.stage.talk;

import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.FollowBase;

/** The commit that a discussion's checkout stood on when its last round began. Whatever lies past it must be accounted for. */
record Anchor(View view) {
    /** Records where the next round begins, and the base that its commit will be measured against. */
    Step drop() {
        var git = view.git();
        var checkout = git.open();
        var base = git.base();
        if (view.openPull().isPresent()) {
            git.catchUp();
        }
        boolean outdated = view.openPull().isEmpty()
                && DiscussionState.of(view).anchor().isEmpty()
                && !checkout.head().equals(base)
                && git.onBase(checkout.head());
        return Step.of(DiscussionState.roundBegun(git.branch(), outdated ? base : checkout.head(), base))
                .then(outdated ? Step.of(new FollowBase(checkout.head(), base)) : Step.none());
    }

    /** A checkout that was lost comes back on the pull request or on a newer base, and that is nobody's commit. */
    boolean leftBy(String tip) {
        return DiscussionState.of(view)
                .anchor()
                .filter(anchor -> !anchor.equals(tip)
                        && view.findPull()
                                .filter(pull -> pull.head().equals(tip))
                                .isEmpty()
                        && !(view.git().onBase(tip)
                                && (view.git().onBase(anchor)
                                        || !view.git().history().has(anchor))))
                .isPresent();
    }

    String resetAdvice() {
        return "In the issue's worktree, keep what you want, run %s, and then reply here if you have not yet."
                .formatted(Inspection.reset(DiscussionState.of(view).anchor().orElse("HEAD")));
    }
}
