package orchestrator.workflow.effect;

import orchestrator.github.PullRequest;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.workflow.Pass;
import orchestrator.workflow.late.LateEvents;

/**
 * Says why, once, and closes a pull request unmerged.
 *
 * @param head the commit that it must still be open on; empty when any will do
 */
public record ClosePull(int number, String head, String text, String receipt) implements Effect {
    @Override
    public void perform(Pass pass) {
        var github = pass.project().github();
        var pull = github.pull(number);
        var notice = new PostComment(number, text, receipt, PostComment.Purpose.PLAIN);
        boolean told = notice.landed(pass);
        if (!head.isEmpty()
                && (!pull.head().equals(head) || pull.state() == PullRequest.State.MERGED || (!pull.open() && !told))) {
            LateEvents.failure(pass, "supersession_failed");
            throw new Blocked(
                    Park.LATE_SUPERSESSION_FAILED,
                    "#%d was merged, closed or pushed to while its work was being split, so I left it alone and the children stay blocked. Put it back to open at %s, or close this issue."
                            .formatted(number, head));
        }
        if (pull.open()) {
            if (!told) {
                notice.perform(pass);
            }
            github.closePull(number);
            pass.noteWrite();
        }
        LateEvents.enter(
                pass,
                new Late.Resource(
                        Late.Resource.Kind.PLAN_PR, Integer.toString(number), Late.Resource.State.RECONCILED));
    }
}
