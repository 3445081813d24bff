package orchestrator.workflow.effect;

import orchestrator.github.PullRequest;
import orchestrator.github.Refused;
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
    /** A cancelled cycle asks for this on every pass until it is done. */
    @Override
    public boolean onRecord(Pass pass) {
        return pass.state().is(Late.CANCELLED);
    }

    @Override
    public void perform(Pass pass) {
        if (!pass.state().is(Late.CANCELLED)) {
            pass.lookAgain();
        }
        try {
            close(pass);
        } catch (Refused e) {
            throw refused(pass, number, e, Park.LATE_SUPERSESSION_FAILED, "supersession_failed");
        }
        LateEvents.enter(pass, entry(number, Late.Resource.State.RECONCILED));
    }

    public static Late.Resource entry(int pull, Late.Resource.State state) {
        return new Late.Resource(Late.Resource.Kind.PLAN_PR, Integer.toString(pull), state);
    }

    /** A live cycle parks on GitHub's refusal. A cancelled one has nobody to ask, and tries again. */
    static RuntimeException refused(Pass pass, int pull, Refused refusal, Park park, String failure) {
        var why = String.valueOf(refusal.getMessage());
        if (pass.state().is(Late.CANCELLED)) {
            LateEvents.enterFailed(pass, entry(pull, Late.Resource.State.FAILED), "pr_reconcile_failed");
            return new Postponed(why);
        }
        LateEvents.failure(pass, failure);
        return new Blocked(
                park,
                "GitHub would not let me change #%d.\n\n%s"
                        .formatted(pull, pass.quoting().output(why)));
    }

    private void close(Pass pass) {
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
                // A person may have pushed while the notice was posted.
                close(pass);
                return;
            }
            pass.noteWrite();
            github.closePull(number);
        }
    }
}
