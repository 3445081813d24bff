package orchestrator.stage.oversized;

import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** The worktree of a commit that is not pushed yet. It may have held more, so it is made again only on a person's word. */
record LostWorktree(View view, String commit) {
    /**
     * Empty when the worktree is there.
     *
     * @param answered whether a person has asked for another try
     */
    Optional<Step> park(Park park, boolean answered) {
        if (view.git().checkout().exists()) {
            return Optional.empty();
        }
        var receipt = Markers.receipt("lost " + commit);
        boolean told = view.said(view.number(), receipt).isPresent();
        if (told && answered && view.git().history().has(commit)) {
            view.git().restoreOn(commit);
            return Optional.empty();
        }
        return Optional.of(Step.of(
                        new Conversation(view).unread().leadingControls().markedRead())
                .then(
                        told && !answered && view.parked(park)
                                ? Step.none()
                                : Step.park(
                                        park,
                                        "The worktree with %s, which is not pushed yet, is gone from this host."
                                                .formatted(commit),
                                        (view.git().history().has(commit)
                                                        ? "Put it back, or reply `/orchestrator continue` and I will make it again from the clone."
                                                        : "The clone lacks that commit too. Bring it back, or reply with guidance for the developer.")
                                                + "\n\n" + receipt)));
    }
}
