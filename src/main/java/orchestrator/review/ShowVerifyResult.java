package orchestrator.review;

import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/**
 * Shows on the pull request how our last run of VERIFY_COMMANDS went. One comment is kept up to date, so a rebase
 * notifies nobody. Only a failure after a pass gets a new one, which stands below all that said "passed".
 */
public record ShowVerifyResult(int pull, String text) implements Effect {
    private static final String MARKER = Markers.of("verify-result");
    private static final String FAILED = ":x: ";

    static ShowVerifyResult passed(View view, String commit) {
        return new ShowVerifyResult(
                view.pull().number(),
                ":test_tube: I ran this repository's verify commands on %s, and they passed. That holds for any commit with the same files.\n\n%s"
                        .formatted(Text.shortId(commit), view.quoting().paths(view.setting(Setting.VERIFY_COMMANDS))));
    }

    static ShowVerifyResult failed(View view, String commit, String notice) {
        boolean reviewed = EvidenceState.of(view).filed().findAny().isPresent();
        return new ShowVerifyResult(
                view.pull().number(),
                Text.paragraphs(
                        FAILED
                                + "I ran this repository's verify commands on %s, and they failed."
                                        .formatted(Text.shortId(commit))
                                + (reviewed ? " No earlier result on this pull request holds for that commit." : ""),
                        notice));
    }

    /** What the pull request shows, if that is a failure. */
    public static Optional<String> failure(View view) {
        return newest(view, view.pull().number())
                .map(Comment::body)
                .filter(body -> body.startsWith(FAILED))
                .map(Markers::stripped);
    }

    @Override
    public boolean landed(Pass pass) {
        var found = newest(pass.view(), pull).filter(comment -> comment.body().equals(body()));
        found.ifPresent(comment -> pass.record(pull, comment));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        if (landed(pass)) {
            return;
        }
        var reused = newest(pass.view(), pull)
                .filter(comment -> !text.startsWith(FAILED) || comment.body().startsWith(FAILED));
        if (reused.isPresent()) {
            pass.readings().noteWrite();
            pass.github().editComment(reused.get().id(), body());
            pass.lookAgain();
        } else {
            pass.record(pull, pass.github().comment(pull, body()));
        }
    }

    private String body() {
        return Markers.signed(text + "\n\n" + MARKER);
    }

    private static Optional<Comment> newest(View view, int pull) {
        return view.thread(pull).stream()
                .filter(comment -> view.github().wrote(comment.author()) && Markers.unquotedIn(comment.body(), MARKER))
                .reduce((older, newer) -> newer);
    }
}
