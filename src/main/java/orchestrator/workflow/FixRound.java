package orchestrator.workflow;

import java.util.Arrays;
import java.util.List;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Surface;

/** The bookmarks of a fix: what it was asked for, kept until the round closes so that it can be replayed. */
public record FixRound(Pass pass) {
    /** Whether people or checks asked for it, as against the reviewer. */
    public boolean fromReview() {
        return !pass.state().has(Keys.FIX_ASKED_AT);
    }

    /** Adds feedback to the round's batch. */
    public void remember(List<Input.Item> items) {
        for (var item : items) {
            pass.state().add(item.surface().batch(), item.comment().id());
            pass.state().raise(item.surface().batchEnd(), item.comment().id());
        }
    }

    /** The batch, as far as its comments still exist. */
    public List<Input.Item> batch() {
        var state = pass.state();
        return Arrays.stream(Surface.values())
                .flatMap(surface -> pass.conversation()
                        .items(
                                surface,
                                comment -> state.list(surface.batch()).contains(comment.id())
                                        || state.holds(surface.batchEnd(), comment.id())))
                .filter(Input.Item::words)
                .toList();
    }

    /** A reviewer's round counts towards the cap; people's feedback starts the count again. */
    public static void close(PinnedState state) {
        state.set(Keys.REVIEW_ROUND, state.has(Keys.FIX_ASKED_AT) ? 0 : state.count(Keys.REVIEW_ROUND) + 1);
        forget(state);
    }

    public static void forget(PinnedState state) {
        state.clear(Keys.FIX_ASKED_AT, Keys.FIX_FINDINGS, Keys.FIX_CHECKS, Keys.FIX_SETTLED, Keys.VERDICT);
        Arrays.stream(Surface.values()).forEach(surface -> state.clear(surface.batch(), surface.batchEnd()));
    }
}
