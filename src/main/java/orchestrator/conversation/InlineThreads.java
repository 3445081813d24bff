package orchestrator.conversation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Shapes;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/** What stands above an inline comment in its thread. By replying there, a trusted person points at all of it. */
public record InlineThreads(View view) {
    private static final Key<List<Copy>> COPIES =
            Key.list("outsider_comments", Copy.class).removable();
    private static final int MAX_EARLIER = 20;
    private static final int MAX_TEXT = 6_000;

    /** An outsider's comment as it stood when someone replied to it. Bots, for one, edit theirs. */
    private record Copy(long id, long reply, String text) {
        Copy {
            Shapes.present(text);
        }
    }

    /** Keeps the outsiders' words above these replies, as far as there is room, and forgets any others. */
    public Change copied(List<Input.Item> replies) {
        var kept = new ArrayList<Copy>();
        for (var reply : replies) {
            for (var earlier : Lists.last(above(reply.comment()), MAX_EARLIER)) {
                if (!new Conversation(view).trustsOrIsUs(earlier.author()) && !reply.finding()) {
                    asItStood(earlier, reply.comment())
                            .ifPresent(text -> kept.add(
                                    new Copy(earlier.id(), reply.comment().id(), text)));
                }
            }
        }
        while (!kept.isEmpty() && COPIES.set(kept).apply(view.state()).excess(IssueText.ROOM) > 0) {
            kept.remove(kept.size() - 1);
        }
        return kept.isEmpty() ? COPIES.clear() : COPIES.set(List.copyOf(kept));
    }

    /** The earlier comments, each with the text that an agent may see. */
    List<Comment> before(Comment reply) {
        var all = above(reply);
        var shown = new ArrayList<>(Lists.last(all, MAX_EARLIER).stream()
                .map(earlier -> shown(earlier, reply))
                .toList());
        if (all.size() > MAX_EARLIER) {
            shown.add(
                    0,
                    all.get(0)
                            .saying("[This and the next %d comments are left out.]"
                                    .formatted(all.size() - MAX_EARLIER - 1)));
        }
        return shown;
    }

    private Comment shown(Comment earlier, Comment reply) {
        var conversation = new Conversation(view);
        if (conversation.oursInline(earlier)) {
            return conversation.asOurs(earlier);
        }
        if (conversation.trusts(earlier.author())) {
            return earlier.saying(Text.cut(earlier.body(), MAX_TEXT));
        }
        return earlier.saying(
                asItStood(earlier, reply)
                        .map(text -> Untrusted.quote("This writer is not on the team.", text))
                        .orElse(
                                "[Withheld: this writer is not on the team, and has edited the comment since a maintainer replied to it.]"));
    }

    private Optional<String> asItStood(Comment earlier, Comment reply) {
        // Times are whole seconds, so an edit in the second of the reply may have come after it.
        boolean edited = earlier.updatedAt().isAfter(earlier.createdAt())
                && !earlier.updatedAt().isBefore(reply.createdAt());
        return view.state().list(COPIES).stream()
                .filter(copy -> copy.id == earlier.id() && copy.reply == reply.id())
                .map(Copy::text)
                .findFirst()
                .or(() -> Optional.of(Text.cut(earlier.body(), MAX_TEXT)).filter(text -> !edited));
    }

    private List<Comment> above(Comment reply) {
        return reply.place().stream()
                .flatMap(place -> view.inlineComments().stream()
                        .filter(other -> other.thread() == place.thread() && other.id() < reply.id()))
                .toList();
    }
}
