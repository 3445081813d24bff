package orchestrator.delivery;

import java.util.List;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.github.Comment;
import orchestrator.github.GitHubReader;
import orchestrator.github.Refused;
import orchestrator.state.Markers;

/** Replies in an inline thread, or on the pull request itself when GitHub refuses that. */
public record ReplyInThread(int pull, long thread, String text, String receipt) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        return isIn(pass.github(), pass.github().inlineComments(pull), receipt)
                || instead().landed(pass);
    }

    @Override
    public void perform(Pass pass) {
        try {
            pass.readings().noteWrite();
            pass.github().replyInThread(pull, thread, Markers.signed(text + "\n\n" + receipt));
        } catch (Refused e) {
            // The thread was deleted, or the token is that of a person who has a review pending.
            instead().perform(pass);
        }
    }

    static boolean isIn(GitHubReader github, List<Comment> comments, String receipt) {
        return comments.stream()
                .anyMatch(comment -> github.wrote(comment.author()) && Markers.unquotedIn(comment.body(), receipt));
    }

    private PostComment instead() {
        return PostComment.plain(
                pull, text + "\n\nGitHub did not let me post this in the thread that it answers.", receipt);
    }
}
