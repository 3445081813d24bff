package orchestrator.workflow.report;

import java.util.Optional;
import java.util.function.Consumer;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;

/** A head that we rewrote has no report. This debt holds back its reviewer until the developer has written one. */
public record RewriteDebts(Pass pass) {
    /** An automatic rebase that the size gate holds. Its debt is owed once it is authorized and pushed. */
    public static final Key<String> HELD_REBASE =
            Key.commit("late_auto_rebase_replay_sha").removable();

    /** What the step that records a debt needs beside it: its outbox, and its comment's id. */
    private static final int RESERVE = 256;

    /** A debt on the replaced head moves on to the new one. Any other is not ours to change. */
    public Consumer<PinnedState> owe(String replaced, String head) {
        int pull = pass.pull().number();
        var branch = pass.branch();
        return state -> (state.has(Keys.REWRITE_DEBT)
                        ? state.get(Keys.REWRITE_DEBT)
                                .filter(debt -> debt.pr() == pull
                                        && debt.branch().equals(branch)
                                        && debt.rewrittenHead().equals(replaced))
                                .map(Keys.RewriteDebt::previousHead)
                        : Optional.of(replaced))
                .ifPresent(first -> state.set(Keys.REWRITE_DEBT, new Keys.RewriteDebt(pull, branch, first, head)));
    }

    /** All that an automatic rebase changes once it is on the pull request. */
    public Consumer<PinnedState> forRebase(String replaced, String head) {
        return owe(replaced, head).andThen(RewriteDebts::reviewAfresh);
    }

    /** No approval, verdict or count of rounds crosses a rebase. */
    public static void reviewAfresh(PinnedState state) {
        Approval.withdraw(state);
        FixRound.forget(state);
        state.set(Keys.REVIEW_ROUND, 0);
    }

    /** Whether the pinned comment has room for the change. */
    public boolean fit(Consumer<PinnedState> change) {
        var next = pass.state().copy();
        change.accept(next);
        return PinnedCodec.render(next).length() + RESERVE <= PinnedCodec.LIMIT;
    }

    public static String noRoom(String head) {
        return "I pushed %s, but my pinned comment has no room to note that it needs a new report. Make room in that comment."
                .formatted(head);
    }
}
