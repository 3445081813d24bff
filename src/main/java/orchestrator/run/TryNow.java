package orchestrator.run;

import orchestrator.conversation.Conversation;
import orchestrator.conversation.OperatorCommand;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.state.Change;
import orchestrator.state.Key;

/** A `continue` ends a run's wait for a reset or a backoff. Each one buys one try. */
record TryNow(View view) {
    private static final Key<Long> USED =
            Key.of("continue_used_comment_id", Long.class).removable();

    boolean asked() {
        return newest() > view.state().mark(USED);
    }

    /** It can't be marked as read yet: words before it may be waiting for the run's result. */
    Change used() {
        return Change.raise(USED, newest());
    }

    /** Once the run has a result, so that the command is not taken for an answer to that. */
    Change read() {
        long used = view.state().mark(USED);
        return used == 0
                ? Change.NONE
                : new Conversation(view)
                        .unread()
                        .leading(item -> !item.words() && item.comment().id() <= used)
                        .markedRead()
                        .and(USED.clear());
    }

    private long newest() {
        return new Conversation(view)
                .unread().with(OperatorCommand.CONTINUE).stream()
                        .mapToLong(Comment::id)
                        .max()
                        .orElse(0);
    }
}
