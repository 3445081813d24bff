package orchestrator.sizegate;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.engine.View;
import orchestrator.github.PullRequest;
import orchestrator.github.Refused;
import orchestrator.split.Resource;
import orchestrator.state.Park;

/**
 * Says why, once, and closes a pull request unmerged.
 *
 * @param head the commit that it must still be open on; empty when any will do
 */
public record ClosePull(int number, String head, String text, String receipt) implements Effect {
    /** A cancelled cycle asks for this on every pass until it is done. */
    @Override
    public boolean askedAgainIfLost(View view) {
        return CancelState.of(view).cancelled();
    }

    @Override
    public void perform(Pass pass) {
        if (!CancelState.of(pass).cancelled()) {
            pass.lookAgain();
        }
        try {
            close(pass);
        } catch (Refused e) {
            throw refused(pass, number, e, Park.LATE_SUPERSESSION_FAILED, "supersession_failed");
        }
        GateEvents.enter(pass, entry(number, Resource.State.RECONCILED));
    }

    public static Resource entry(int pull, Resource.State state) {
        return new Resource(Resource.Kind.PLAN_PR, Integer.toString(pull), state);
    }

    /** A live cycle parks on GitHub's refusal. A cancelled one has nobody to ask, and tries again. */
    static RuntimeException refused(Pass pass, int pull, Refused refusal, Park park, String failure) {
        var why = String.valueOf(refusal.getMessage());
        if (CancelState.of(pass).cancelled()) {
            GateEvents.enterFailed(pass, entry(pull, Resource.State.FAILED), "pr_reconcile_failed");
            return new Postponed(why);
        }
        GateEvents.failed(pass, failure);
        return new Blocked(
                park,
                "GitHub would not let me change #%d.\n\n%s"
                        .formatted(pull, pass.view().quoting().output(why)));
    }

    private void close(Pass pass) {
        var github = pass.github();
        var pull = github.pull(number);
        var notice = PostComment.plain(number, text, receipt);
        boolean told = notice.landed(pass);
        if (!head.isEmpty()
                && (!pull.head().equals(head) || pull.state() == PullRequest.State.MERGED || (!pull.open() && !told))) {
            GateEvents.failed(pass, "supersession_failed");
            throw new Blocked(
                    Park.LATE_SUPERSESSION_FAILED,
                    "#%d was merged, closed or pushed to while its work was being split, so I left it alone and the sub-issues keep waiting. Put it back to open at %s, or close this issue."
                            .formatted(number, head));
        }
        if (pull.open()) {
            if (!told) {
                notice.perform(pass);
                // A person may have pushed while the notice was posted.
                close(pass);
                return;
            }
            pass.readings().noteWrite();
            github.closePull(number);
        }
    }
}
