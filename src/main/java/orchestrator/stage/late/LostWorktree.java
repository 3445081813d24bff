package orchestrator.stage.late;

import java.util.Optional;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** The worktree of a commit that is not pushed yet. It may have held more, so it is made again only on a person's word. */
record LostWorktree(Pass pass, String commit) {
    /**
     * Empty when the worktree is there.
     *
     * @param answered whether a person has asked for another try
     */
    Optional<Step> park(Park park, boolean answered) {
        if (pass.checkouts().worktree().exists()) {
            return Optional.empty();
        }
        var receipt = Markers.receipt("lost " + commit);
        boolean told = pass.said(pass.number(), receipt).isPresent();
        if (told && answered && pass.history().has(commit)) {
            restore();
            return Optional.empty();
        }
        pass.conversation().unread().leadingControls().markRead(pass.state());
        return Optional.of(
                told && !answered && pass.state().parked(park)
                        ? Step.none()
                        : pass.parks()
                                .park(
                                        park,
                                        "The worktree with %s, which is not pushed yet, is gone from this host."
                                                .formatted(commit),
                                        (pass.history().has(commit)
                                                        ? "Put it back, or reply `/orchestrator continue` and I will make it again from the clone."
                                                        : "The clone lacks that commit too. Bring it back, or reply with guidance for the developer.")
                                                + "\n\n" + receipt));
    }

    /** Where its branch has gone too, it comes back on the commit. */
    void restore() {
        var worktree = pass.checkouts().worktree();
        if (!worktree.exists() && pass.history().has(commit)) {
            worktree.create(worktree.branchTip().orElse(commit));
        }
    }
}
