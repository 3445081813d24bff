package orchestrator.conversation;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PinnedState;

/**
 * The commands that outrank whatever an issue is doing. They have a watermark of their own, since a stage may mark the
 * whole thread as read without looking for them.
 */
public record Steering(View view) {
    private static final Key<Long> OBEYED =
            Key.of("steered_comment_id", Long.class).removable();
    private static final Key<Long> STOPPED_BY =
            Key.of("stopped_by_comment_id", Long.class).removable();

    public static boolean stopped(HasState holder) {
        return holder.state().has(STOPPED_BY);
    }

    public static Change obeyed(Input.Item command) {
        return Change.raise(OBEYED, command.comment().id());
    }

    public static Change stoppedBy(Input.Item command) {
        return obeyed(command).and(STOPPED_BY.set(command.comment().id()));
    }

    public static Change keptFrom(PinnedState earlier) {
        return Change.copy(earlier, OBEYED);
    }

    public static Change goingOn() {
        return STOPPED_BY.clear();
    }

    /** The receipt of our answer to a comment that we did not take as a command. */
    public static String hintReceipt(Comment comment) {
        return Markers.receipt("hint " + comment.id());
    }

    /** The newest comment with the command that has yet to be obeyed. */
    public Optional<Input.Item> pending(OperatorCommand command) {
        // There is nothing to restart or explain before the issue is picked up.
        long begun =
                command == OperatorCommand.STOP ? 0 : view.pinnedCommentId().orElse(Long.MAX_VALUE);
        return since(Math.max(begun, view.state().mark(OBEYED)))
                .filter(item -> command.in(item.comment().body()).isPresent())
                // An earlier release did not know the command, and has said so or given the words to an agent.
                .filter(item ->
                        view.said(place(item), hintReceipt(item.comment())).isEmpty())
                .filter(item -> !item.words()
                        || view.state().has(OBEYED)
                        || item.comment().id() > ReadState.of(view).upTo(item.surface()))
                .max(Comparator.comparing(item -> item.comment().id()));
    }

    /** Whether people no longer want the job that is running. */
    public boolean callsOffTheJob() {
        return !view.issue().open()
                || pending(OperatorCommand.STOP)
                        .or(() -> pending(OperatorCommand.RESTART))
                        .isPresent();
    }

    /** What has been written since the stop, beginning with its own comment. */
    public Input sinceTheStop() {
        return new Input(since(view.state().mark(STOPPED_BY) - 1).toList(), "");
    }

    /** The issue or pull request on which it was written, and so is answered. */
    public int place(Input.Item item) {
        return item.surface() == Surface.ISSUE ? view.number() : view.pull().number();
    }

    private Stream<Input.Item> since(long id) {
        var conversation = new Conversation(view);
        boolean onPullToo = view.label()
                        .filter(label -> label.building() || label == Label.DECOMPOSING)
                        .isPresent()
                && view.openPull().isPresent();
        return (onPullToo ? Stream.of(Surface.ISSUE, Surface.PULL) : Stream.of(Surface.ISSUE))
                .flatMap(surface -> conversation.items(surface, comment -> comment.id() > id));
    }
}
