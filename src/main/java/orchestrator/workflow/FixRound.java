package orchestrator.workflow;

import java.util.Arrays;
import java.util.List;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.state.SavedReport;
import orchestrator.state.Verdict;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Surface;

/** The bookmarks of a fix: what it was asked for, kept until the round closes so that it can be replayed. */
public record FixRound(Pass pass) {
    /** Set once a refused push of this round has been tried again. */
    public static final Key<Boolean> PUSH_RETRIED =
            Key.of("pending_fix_push_retried", Boolean.class).removable();

    private static final Key<Boolean> COUNTED =
            Key.of("pending_fix_counted", Boolean.class).removable();

    /** Whether the reviewer asked for it, as against people or checks. */
    public boolean fromReview() {
        return !pass.state().has(Keys.FIX_ASKED_AT);
    }

    /** Whether a developer may have begun on findings that were handed over. */
    public boolean begun(Verdict verdict) {
        int started =
                new Ledger(pass).used() - (pass.state().holds(Keys.RESERVATION, Keys.Reservation.RESERVED) ? 1 : 0);
        return verdict.handed() != null && started > verdict.handed();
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
    public static void count(PinnedState state) {
        var report = state.get(Keys.REPORT_SAVED).or(() -> state.get(Keys.REPORT_BOUND));
        if (!state.is(COUNTED) && report.filter(SavedReport::countsRound).isEmpty()) {
            state.set(Keys.REVIEW_ROUND, state.has(Keys.FIX_ASKED_AT) ? 0 : state.count(Keys.REVIEW_ROUND) + 1);
        }
        state.set(COUNTED, true);
    }

    public static void close(PinnedState state) {
        count(state);
        forget(state);
    }

    /** Begins a round, whatever an unfinished one left. */
    public static void open(PinnedState state) {
        state.clear(Keys.FIX_ASKED_AT, COUNTED);
    }

    public static void forget(PinnedState state) {
        state.clear(
                Keys.FIX_ASKED_AT,
                Keys.FIX_FINDINGS,
                Keys.FIX_CHECKS,
                Keys.FIX_SETTLED,
                Keys.VERDICT,
                PUSH_RETRIED,
                COUNTED);
        Arrays.stream(Surface.values()).forEach(surface -> state.clear(surface.batch(), surface.batchEnd()));
    }
}
