package orchestrator.workflow.conversation;

import java.util.Comparator;
import java.util.stream.Stream;
import orchestrator.github.Comment;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.late.Late;
import orchestrator.workflow.Pass;

/** A person may answer a park on the pull request, where they are reading, as well as on the issue. */
record PullReplies(Pass pass) {
    /** Set when such a reply has lifted a park, until an agent has read its words. */
    static final Key<Boolean> UNDELIVERED =
            Key.of("pr_reply_undelivered", Boolean.class).removable();

    /** Whether the issue is parked, and something unread was written on its pull request since people were told. */
    boolean given() {
        var state = pass.state();
        if (!state.parked()
                || !(pass.label().filter(Label::building).isPresent() || state.has(Late.FROZEN))
                || pass.findPull().filter(PullRequest::open).isEmpty()) {
            return false;
        }
        var notice = notices().max(Comparator.comparing(Comment::id));
        return unread().items().stream()
                .anyMatch(item -> notice.map(told -> after(item, told)).orElse(true));
    }

    boolean undelivered() {
        if (pass.state().is(UNDELIVERED) && (!pass.state().has(Keys.PULL) || !unread().hasWords())) {
            pass.state().clear(UNDELIVERED);
        }
        return pass.state().is(UNDELIVERED)
                && pass.label().filter(Label::building).isPresent();
    }

    private Input unread() {
        return pass.conversation().unread(Surface.PULL, Surface.INLINE, Surface.REVIEW);
    }

    /** A spent budget only interrupts another park, whose reply must still count after the grant. */
    private Stream<Comment> notices() {
        var mentions = pass.project().target().settings().mentions();
        var own = pass.state().list(Keys.OWN_COMMENTS);
        return pass.thread(pass.number()).stream()
                .filter(comment -> own.contains(comment.id()) && comment.body().startsWith(mentions))
                .filter(comment -> Stream.of(OperatorCommand.ADD_AGENT_RUNS, OperatorCommand.ADD_BUDGET)
                        .noneMatch(command -> command.buriedIn(comment.body())));
    }

    /** Reviews have ids of their own, so only their time can be compared. */
    private static boolean after(Input.Item item, Comment notice) {
        return item.surface() == Surface.PULL
                ? item.comment().id() > notice.id()
                : !item.comment().updatedAt().isBefore(notice.createdAt());
    }
}
