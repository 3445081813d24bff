package orchestrator.conversation;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Markers;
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
            return body().isBlank() ? "(no body)" : Markers.without(body());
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
        var command = new Conversation(view)
                .items(
                        Surface.ISSUE,
                        comment -> OperatorCommand.START.in(comment.body()).isPresent())
                .map(Input.Item::comment)
                .max(Comparator.comparing(Comment::id));
        long askedIn = command.map(Comment::id).orElse(0L);
        if (copy().filter(copy -> copy.askedIn >= askedIn).isPresent()) {
            return Optional.empty();
        }
        var version = view.github().history().at(askedAt(command), view.issue());
        var body = version.body().orElse("[The text that a maintainer saw has been deleted by its author.]");
        IntFunction<Change> keeping =
                length -> COPY.set(new Copy(version.title(), Text.cut(body, length), Digest.sha256(body), askedIn));
        return Optional.of(LENGTHS.stream()
                .map(keeping::apply)
                .filter(change -> change.apply(view.state()).excess(ROOM) <= 0)
                .findFirst()
                .orElse(keeping.apply(0)));
    }

    /** An issue that an earlier release began has no copy, and its agents have seen the present text. */
    private Instant askedAt(Optional<Comment> command) {
        if (copy().isEmpty() && ReadState.of(view).requirements().isPresent()) {
            return Instant.MAX;
        }
        return command.map(Comment::createdAt)
                .or(() -> view.github()
                        .history()
                        .labelled(
                                view.number(),
                                name -> Label.of(List.of(name)).isPresent(),
                                new Conversation(view)::trusts))
                .orElse(Instant.MAX);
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
