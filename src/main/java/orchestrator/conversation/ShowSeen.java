package orchestrator.conversation;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.Spool;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.github.Refused;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.text.Lists;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts :eyes: on each comment that waits for an agent. GitHub keeps one reaction however often it is sent, so this needs
 * no outbox, and no claim either. It is a courtesy: if it fails, the work goes on.
 */
public record ShowSeen() implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(ShowSeen.class);
    private static final int MOST = 30;

    /** The comments that have had theirs, so that a long wait costs no more writes. */
    private record Seen(Set<Long> ids) {}

    @Override
    public void perform(Pass pass) {
        var waiting = Lists.last(waiting(pass.view()), MOST);
        var spool = pass.project().spool();
        if (waiting.isEmpty()) {
            spool.discard(pass.number(), Spool.Item.SEEN);
            return;
        }
        var before = spool.get(pass.number(), Spool.Item.SEEN, Seen.class)
                .map(Seen::ids)
                .orElse(Set.of());
        var seen = Threads.map(
                        waiting,
                        comment -> Optional.of(comment.id()).filter(id -> before.contains(id) || react(pass, comment)))
                .stream()
                .flatMap(Optional::stream)
                .collect(Collectors.toSet());
        if (!seen.equals(before)) {
            spool.put(pass.number(), Spool.Item.SEEN, new Seen(seen));
        }
    }

    /** Whether that is settled. */
    private static boolean react(Pass pass, Comment comment) {
        try {
            pass.github().react(comment, "eyes");
            return true;
        } catch (Refused | Unavailable e) {
            LOG.info("{}: comment {} got no reaction: {}", pass, comment.id(), e.getMessage());
            return e instanceof Refused;
        }
    }

    /** The summary of a review is not among them, since the REST API has no reactions for it. */
    private static List<Comment> waiting(View view) {
        if (!view.hasPinnedComment()
                || view.found().isEmpty()
                || view.paused()
                || !view.issue().open()
                || view.label().map(Label::ended).orElse(true)) {
            return List.of();
        }
        var conversation = new Conversation(view);
        var input = conversation.hasPull()
                ? conversation.unread(Surface.ISSUE, Surface.PULL, Surface.INLINE)
                : conversation.unread(Surface.ISSUE);
        return input.words().stream().map(Input.Item::comment).toList();
    }
}
