package orchestrator.conversation;

import java.util.Comparator;
import java.util.stream.Stream;
import orchestrator.engine.Branch;
import orchestrator.engine.OwnComments;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.state.Label;

/** A person may answer a park on the pull request, where they are reading, as well as on the issue. */
record PullReplies(View view) {

    /** Whether the issue is parked, and something unread was written on its pull request since people were told. */
    boolean given() {

        if (!view.parked()
                || !(view.label().filter(Label::building).isPresent() || view.wears(Label.DECOMPOSING))
                || view.openPull().isEmpty()) {
            return false;
        }
        return unread().items().stream().anyMatch(this::afterTheNotice);
    }

    boolean afterTheNotice(Input.Item item) {
        return notices()
                .max(Comparator.comparing(Comment::id))
                .map(told -> after(item, told))
                .orElse(true);
    }

    /** Whether such a reply has lifted a park, and its words are still unread. */
    boolean waiting() {
        return ReadState.of(view).pullReplyWaits() && Branch.of(view).pull().isPresent() && unread().hasWords();
    }

    boolean undelivered() {
        return view.label().filter(Label::building).isPresent() && waiting();
    }

    private Input unread() {
        return new Conversation(view).unread(Surface.PULL, Surface.INLINE, Surface.REVIEW);
    }

    /** A spent budget only interrupts another park, whose reply must still count after the grant. */
    private Stream<Comment> notices() {
        var mentions = view.mentions();
        var own = OwnComments.of(view);
        return view.thread(view.number()).stream()
                .filter(comment -> own.has(comment) && comment.body().startsWith(mentions))
                .filter(comment -> Stream.of(OperatorCommand.ADD_AGENT_RUNS, OperatorCommand.ADD_BUDGET)
                        .noneMatch(command -> command.buriedIn(comment.body())));
    }

    /** Reviews have ids of their own, so only their time can be compared. */
    private static boolean after(Input.Item item, Comment notice) {
        return (item.surface() == Surface.PULL || item.surface() == Surface.ISSUE)
                ? item.comment().id() > notice.id()
                : !item.comment().updatedAt().isBefore(notice.createdAt());
    }
}
