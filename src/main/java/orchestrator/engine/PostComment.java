package orchestrator.engine;

import orchestrator.github.Comment;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Digest;
import orchestrator.text.Text;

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

    public static PostComment plain(int on, String text, String receipt) {
        return new PostComment(on, text, receipt, Purpose.PLAIN);
    }

    /** Says it unless a comment of ours with this receipt is there already. */
    public static Step once(View view, int on, String text, String receipt) {
        return view.said(on, receipt).isPresent() ? Step.none() : Step.of(plain(on, text, receipt));
    }

    @Override
    public boolean landed(Pass pass) {
        var found = pass.view().said(on, receipt);
        found.ifPresent(comment -> record(pass, comment));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        record(pass, pass.github().comment(on, shown() + "\n\n" + receipt + "\n\n" + Markers.COMMENT));
    }

    /** For a comment that is part of another effect. */
    public void performOnce(Pass pass) {
        if (!landed(pass)) {
            perform(pass);
        }
    }

    /** Findings are the reviewer's own words, and are found again by them. */
    private String shown() {
        return purpose == Purpose.FINDINGS ? text : ShortIds.in(text);
    }

    private void record(Pass pass, Comment comment) {
        pass.record(on, comment);
        pass.features().posted(pass, purpose, comment);
    }
}
