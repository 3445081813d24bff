package orchestrator.workflow.effect;

import orchestrator.github.Comment;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/**
 * Comments on an issue or a pull request.
 *
 * @param receipt the hidden marker by which the comment is found again
 */
public record PostComment(int on, String text, String receipt, Purpose purpose) implements Effect {
    private static final int MAX_TEXT = PinnedCodec.LIMIT - 1024;

    /** What the comment's id means for the state. */
    public enum Purpose {
        PLAIN,
        GREETING,
        /** A park's notice. The watermark moves across our own comments, never past an unread reply. */
        NOTICE,
        /** A notice that only what is written after it can answer. */
        BARRIER,
        FINDINGS
    }

    public PostComment {
        text = Text.cut(text, MAX_TEXT);
    }

    public PostComment(int on, String text) {
        this(on, text, Purpose.PLAIN);
    }

    public PostComment(int on, String text, Purpose purpose) {
        this(on, text, Markers.receipt(Digest.random(32)), purpose);
    }

    public static Step greeting(Pass pass) {
        return Step.none()
                .then(new PostComment(pass.number(), ":robot: orchestrator picking this up.", Purpose.GREETING));
    }

    /** Says it unless a comment of ours with this receipt is there already. */
    public static Step once(Pass pass, int on, String text, String receipt) {
        return pass.said(on, receipt).isPresent()
                ? Step.none()
                : Step.none().then(new PostComment(on, text, receipt, Purpose.PLAIN));
    }

    @Override
    public boolean landed(Pass pass) {
        var found = pass.said(on, receipt);
        found.ifPresent(comment -> record(pass, comment));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        record(pass, pass.project().github().comment(on, text + "\n\n" + receipt + "\n\n" + Markers.COMMENT));
    }

    private void record(Pass pass, Comment comment) {
        var state = pass.state();
        pass.noteComment(on, comment);
        switch (purpose) {
            case PLAIN -> {}
            case GREETING -> {
                state.set(Keys.PICKUP_COMMENT, comment.id());
                state.raise(Keys.ISSUE_READ, comment.id());
            }
            case NOTICE -> {
                // A reply may have landed just below the notice.
                pass.view().rereadThread();
                pass.conversation().readOwnComments();
                if (pass.wears(Label.IN_REVIEW) && state.has(Keys.PULL)) {
                    pass.conversation().carryPullWatermark();
                }
            }
            case BARRIER -> state.raise(Keys.ISSUE_READ, comment.id());
            case FINDINGS -> {
                state.set(Keys.FIX_FINDINGS, comment.id());
                state.put(
                        Keys.VERDICT,
                        state.get(Keys.VERDICT)
                                .map(verdict -> verdict.handedOver(state.count(Keys.RUNS_CHARGED), comment.id())));
            }
        }
    }
}
