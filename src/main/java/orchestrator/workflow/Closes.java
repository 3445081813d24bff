package orchestrator.workflow;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import orchestrator.github.Comment;
import orchestrator.github.Issue;
import orchestrator.process.FileLock;
import orchestrator.process.Unavailable;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;

/** A close cancels a late cycle for good. Its receipt is a comment, so it can be left while a pass has the issue. */
public record Closes(Project project) {
    /** For a close that a poll has seen and no pass can record now. It takes no claim, and is safe to repeat. */
    public void record(int number) {
        var github = project.github();
        var thread = github.comments(number);
        var state = PinnedComment.stateOf(PinnedComment.find(github, thread)).orElseGet(PinnedState::new);
        LateCycle.of(state)
                .filter(cycle -> cycle.status() != LateCycle.Status.CANCELLED && !cycle.overtaken(github::pull))
                .filter(cycle -> !restarted(number, thread)
                        || github.issue(number).filter(Issue::open).isEmpty())
                .ifPresent(cycle -> tell(number, cycle, state));
    }

    /**
     * Whether the issue was closed on its present cycle, even if it is open again by now.
     *
     * @param remembered whether a poll saw a close. After a restart only a receipt can say of which cycle.
     */
    public static boolean seen(Pass pass, boolean remembered) {
        int number = pass.number();
        return LateCycle.of(pass.state())
                .filter(cycle -> pass.said(number, cycle.closeReceipt()).isPresent()
                        || (remembered && !new Closes(pass.project()).restarted(number, pass.thread(number))))
                .isPresent();
    }

    /** Posts the cycle's receipt unless it is there. Polls and passes, of any daemon on this host, take turns. */
    public Comment tell(int number, LateCycle cycle, PinnedState state) {
        var github = project.github();
        var file = project.claims()
                .worktreesDir()
                .resolve(".close-receipts/repo-%d-issue-%d.lock".formatted(github.id(), number));
        var lock = FileLock.tryExclusive(file)
                .orElseThrow(() -> new Unavailable("the close of #" + number + " is being recorded by another poll"));
        try (lock) {
            return ours(github.comments(number), cycle.closeReceipt())
                    .orElseGet(() -> github.comment(number, Markers.signed(notice(cycle, state))));
        }
    }

    private boolean restarted(int number, List<Comment> thread) {
        return ours(thread, Markers.RESERVED + "late-restart:issue=" + number + ":")
                .isPresent();
    }

    private Optional<Comment> ours(List<Comment> thread, String marker) {
        return thread.stream()
                .filter(comment -> project.github().wrote(comment.author())
                        && comment.body().contains(marker)
                        && !PinnedCodec.isPinned(comment.body()))
                .findFirst();
    }

    private static String notice(LateCycle cycle, PinnedState state) {
        var children =
                state.list(Late.CONSUMERS).stream().map(child -> "#" + child).collect(joining(", "));
        return Text.paragraphs(
                ":no_entry_sign: This issue was closed, so its size gate cycle %d is cancelled. To start afresh once it is labelled `rejected`, reopen it and take that label off."
                        .formatted(cycle.identity().cycleId()),
                children.isEmpty()
                        ? ""
                        : "That label, and the deletion of the snapshot, wait until these children are closed: %s."
                                .formatted(children),
                cycle.closeReceipt());
    }
}
