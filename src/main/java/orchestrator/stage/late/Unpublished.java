package orchestrator.stage.late;

import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.late.SizeGate;

/**
 * A commit that the gate has frozen or let through, and that is not pushed yet. No stage runs while the checkout is
 * anywhere else, or it would buy the work a second time or publish something that nobody agreed to.
 */
record Unpublished(Pass pass) {
    /** The step that comes before the stage's, if there is one. */
    Optional<Step> check() {
        var state = pass.state();
        if (pass.label()
                .filter(label -> label.published() || label == Label.IMPLEMENTING)
                .isEmpty()) {
            return Optional.empty();
        }
        if (state.damaged(Late.PUBLICATION)) {
            return Optional.of(damagedPublication(pass));
        }
        if (state.parked() && pass.conversation().unread().hasWords()) {
            // The developer is about to be resumed, and whatever comes of that is measured afresh.
            if (owed().isPresent()) {
                LateCycle.retire(state);
            }
            return Optional.empty();
        }
        if (state.parked(Park.LATE_UNAUTHORIZED_EXEMPTION)) {
            return state.get(Late.EXEMPT).map(this::awaitOperator);
        }
        return owed().flatMap(this::finish);
    }

    static Step damagedPublication(Pass pass) {
        return pass.parks()
                .parkOnce(
                        Park.LATE_MEASUREMENT_FAILED,
                        "My pinned comment names only part of the pull request that a commit was measured against, so I have pushed nothing.",
                        "Restore the `late_published_*` keys from that comment's edit history, and I will carry on.");
    }

    /** A worktree that was lost together with its branch comes back on the commit, if the clone still has it. */
    static void restoreCheckout(Pass pass, String commit) {
        var worktree = pass.checkouts().worktree();
        if (!worktree.exists()
                && worktree.branchTip().isEmpty()
                && pass.history().has(commit)) {
            worktree.create(commit);
        }
    }

    static boolean cleanOn(Pass pass, String commit) {
        restoreCheckout(pass, commit);
        if (!pass.history().has(commit)) {
            return false;
        }
        var worktree = pass.checkouts().open();
        return worktree.head().equals(commit)
                && !worktree.rebasing()
                && worktree.changes().isEmpty();
    }

    private Optional<String> owed() {
        var state = pass.state();
        return state.get(Late.OWED_PUSH)
                .or(() -> LateCycle.in(LateCycle.Status.IDLE, state).flatMap(cycle -> state.get(Late.CANDIDATE)));
    }

    private Optional<Step> finish(String commit) {
        var state = pass.state();
        if (!cleanOn(pass, commit)) {
            return Optional.of(pass.parks()
                    .parkOnce(
                            state.parked(Park.LATE_CANDIDATE_MOVED)
                                            || (state.has(Late.OWED_PUSH) && pass.wears(Label.IMPLEMENTING))
                                    ? Park.LATE_CANDIDATE_MOVED
                                    : Park.LATE_MEASUREMENT_FAILED,
                            "%s is still to be pushed, but the checkout is not clean on it.".formatted(commit),
                            "Put the checkout back and I will carry on, or reply with guidance for the developer."));
        }
        if (state.parked(Park.LATE_CANDIDATE_MOVED)) {
            state.unpark();
        }
        if (pass.findPull().filter(pull -> pull.head().equals(commit)).isPresent()) {
            state.set(Keys.PUSHED, commit);
            LateCycle.retire(state);
            return Optional.empty();
        }
        if (pass.wears(Label.IMPLEMENTING)) {
            state.clear(Late.OWED_PUSH, Late.OWED_PUSH_LEASE, Late.OWED_PUSH_BASIS);
            return Optional.empty();
        }
        var lease = state.get(Late.OWED_PUSH_LEASE)
                .or(() -> state.get(Late.PUBLICATION).map(Late.Publication::publishedSha))
                .orElse("");
        Supplier<Step> push = () -> pass.publisher()
                .publish(Candidate.of(commit, lease), Step.none().again());
        return Optional.of(state.parked() ? pass.parks().retry(push) : push.get());
    }

    /** The command stays unread until the checkout can be published. */
    private Step awaitOperator(String commit) {
        return cleanOn(pass, commit)
                ? Authorizing.onCommand(
                        pass,
                        commit,
                        "unauthorized-exemption-refused",
                        () -> new SizeGate(pass).measure(pass.checkouts().base(), commit),
                        Step.none()::again)
                : Step.none().retryLater();
    }
}
