package orchestrator.conversation;

import java.util.List;
import java.util.Optional;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Shapes;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/**
 * The title and body that count. An outsider can edit their issue at any time, so what counts of it is a copy from when
 * a trusted person asked for it.
 */
public record IssueText(View view) {
    private static final Key<Copy> COPY = Key.of("outsider_issue", Copy.class).removable();

    /** How much of the body is kept: the first of these that leaves room for reports. */
    private static final List<Integer> LENGTHS = List.of(20_000, 4_000, 500);

    static final int ROOM = 36_000;

    /**
     * An outsider's issue as it stood.
     *
     * @param digest of the whole body
     * @param askedIn the last comment with the start command at the time; 0 when there was none
     */
    private record Copy(String title, String body, String digest, long askedIn) {
        Copy {
            Shapes.present(title, body, digest);
        }
    }

    public String title() {
        return copy().map(Copy::title).orElse(view.issue().title());
    }

    public String body() {
        return copy().filter(this::bodyEdited)
                .map(Copy::body)
                .orElse(view.issue().body());
    }

    public boolean byAnOutsider() {
        return !new Conversation(view).trustsOrIsUs(view.issue().author());
    }

    /** An outsider's title is shown with their body. */
    public String titleForPrompt() {
        return byAnOutsider() ? "a request from outside the team" : title();
    }

    public String bodyForPrompt() {
        if (!byAnOutsider()) {
            return body().isBlank() ? "(no body)" : body();
        }
        return Text.paragraphs(
                Untrusted.quote(
                        "@%s, who is not on the team, wrote the title and text below, and a maintainer has asked for work on what they describe."
                                .formatted(view.issue().author().login()),
                        Text.paragraphs(title(), body())),
                editedSince().isPresent() ? "It has been edited since then. The edit is withheld from you." : "");
    }

    /** Takes the copy, at first and whenever the start command is given again. Empty when the copy stands. */
    public Optional<Change> copied() {
        if (!byAnOutsider()) {
            return Optional.empty();
        }
        long asked = new Conversation(view)
                .items(
                        Surface.ISSUE,
                        comment -> OperatorCommand.START.in(comment.body()).isPresent())
                .mapToLong(item -> item.comment().id())
                .max()
                .orElse(0);
        if (copy().filter(copy -> copy.askedIn >= asked).isPresent()) {
            return Optional.empty();
        }
        var issue = view.issue();
        return LENGTHS.stream()
                .map(length -> COPY.set(
                        new Copy(issue.title(), Text.cut(issue.body(), length), Digest.sha256(issue.body()), asked)))
                .filter(change -> change.apply(view.state()).excess(ROOM) <= 0)
                .findFirst()
                .or(() -> Optional.of(COPY.set(new Copy(issue.title(), "", Digest.sha256(issue.body()), asked))));
    }

    /** A name for the copy, when the issue no longer reads like it. */
    public Optional<String> editedSince() {
        return copy().filter(copy ->
                        bodyEdited(copy) || !copy.title.equals(view.issue().title()))
                .map(copy -> copy.digest + copy.askedIn);
    }

    private boolean bodyEdited(Copy copy) {
        return !copy.digest.equals(Digest.sha256(view.issue().body()));
    }

    private Optional<Copy> copy() {
        return view.state().get(COPY).filter(copy -> byAnOutsider());
    }
}
