package orchestrator.stage.late;

import java.util.ArrayList;
import java.util.Optional;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.late.SizeGate;
import orchestrator.workflow.late.Spends;

/**
 * A commit that the gate has frozen or let through, and that is not pushed yet. No stage runs while the checkout is
 * anywhere else, or it would buy the work a second time or publish something that nobody agreed to.
 */
record Unpublished(Pass pass) {
    /** The step that comes before the stage's, if there is one. */
    Optional<Step> check() {
        var state = pass.state();
        if (pass.label().filter(Label::building).isEmpty()) {
            return Optional.empty();
        }
        var damaged = parkIfDamaged(pass);
        if (damaged.isPresent()) {
            return damaged;
        }
        if (state.parked(Park.LATE_MEASUREMENT_FAILED)
                && LateCycle.in(LateCycle.Status.SPLIT, state).isPresent()) {
            state.unpark();
        }
        var input = pass.conversation().unread();
        if (state.parked() && input.hasWords()) {
            // The developer is about to be resumed, and whatever comes of that is measured afresh.
            owed().ifPresent(commit -> {
                new LostWorktree(pass, commit).restore();
                LateCycle.retire(state);
            });
            state.clear(Late.BYPASSED);
            return Optional.empty();
        }
        if (state.parked(Park.LATE_UNAUTHORIZED_EXEMPTION)) {
            return state.get(Late.EXEMPT).map(this::awaitOperator);
        }
        if (state.parked(Park.LATE_MEASUREMENT_FAILED)
                && !input.hasContinue()
                && (pass.wears(Label.IMPLEMENTING)
                        || state.get(Late.BYPASSED)
                                .flatMap(head -> pass.findPull()
                                        .filter(pull -> pull.head().equals(head)))
                                .isPresent())) {
            return Optional.of(Step.none());
        }
        state.clear(Late.BYPASSED);
        if (state.parked(Park.LATE_MEASUREMENT_FAILED) && pass.wears(Label.IMPLEMENTING) && owed().isEmpty()) {
            // Nothing ties whatever the checkout has by now to this issue.
            return Optional.of(pass.parks().refuseContinue(input));
        }
        return owed().flatMap(commit -> obstacle(commit, input).or(() -> finish(commit, input)));
    }

    /** No stage runs on part of a record: the pull request that was measured against, a debt, or an owed event. */
    static Optional<Step> parkIfDamaged(Pass pass) {
        var state = pass.state();
        var keys = new ArrayList<String>();
        if (state.damaged(Late.PUBLICATION)) {
            keys.add("`late_published_*`");
        }
        if (state.has(Late.REWRITE_PROOF)) {
            keys.add("`late_rewrite_*`");
        }
        if (!pass.wears(Label.DECOMPOSING)
                && state.has(Late.OWED_PUSH_LEASE)
                && state.get(Late.OWED_PUSH).isEmpty()) {
            keys.add("`late_approved_*`");
        }
        return keys.stream()
                .findFirst()
                .map(group -> new SizeGate(pass)
                        .refuse(
                                "The %s keys in my pinned comment are incomplete, so I have pushed nothing."
                                        .formatted(group),
                                "Restore them from that comment's edit history, and reply `/orchestrator continue`."));
    }

    static boolean cleanOn(Pass pass, String commit) {
        if (!pass.checkouts().worktree().exists() || !pass.history().has(commit)) {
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

    private Optional<Step> obstacle(String commit, Input input) {
        var state = pass.state();
        var park =
                state.parked(Park.LATE_CANDIDATE_MOVED) || (state.has(Late.OWED_PUSH) && pass.wears(Label.IMPLEMENTING))
                        ? Park.LATE_CANDIDATE_MOVED
                        : Park.LATE_MEASUREMENT_FAILED;
        var lost = new LostWorktree(pass, commit).park(park, input.hasContinue());
        if (lost.isPresent()) {
            return lost;
        }
        var source = state.get(Late.PUBLICATION).map(Late.Publication::sourceStage);
        var why = Optional.of("the checkout is not clean on it. Put the checkout back")
                .filter(moved -> !cleanOn(pass, commit))
                .or(() -> source.filter(stage -> !pass.wears(stage) && !state.has(Late.OWED_PUSH))
                        .map(stage -> "it was made under `%s`. Put that label back".formatted(stage.wireName())));
        return why.map(cause -> {
            if (input.hasContinue()) {
                // A person who asks for another try hears how it went.
                input.leadingControls().markRead(state);
                state.unpark();
            }
            var notice = "%s is still to be pushed, but %s.".formatted(commit, cause);
            var wayOut = "Then reply `/orchestrator continue`. Or reply with guidance for the developer.";
            return park == Park.LATE_CANDIDATE_MOVED
                    ? pass.parks()
                            .parkOnce(park, notice, "I will then carry on. Or reply with guidance for the developer.")
                    : new SizeGate(pass).refuse(notice, wayOut);
        });
    }

    private Optional<Step> finish(String commit, Input input) {
        var state = pass.state();
        if (state.parked(Park.LATE_CANDIDATE_MOVED)
                || (state.parked(Park.LATE_MEASUREMENT_FAILED) && input.hasContinue())) {
            input.leadingControls().markRead(state);
            state.unpark();
        }
        var pull = pass.findPull().filter(open -> open.head().equals(commit));
        if (pull.isPresent()) {
            Spends.owed(state).accept(state);
            state.set(Keys.PUSHED, commit);
            state.set(Keys.PUSHED_TO, pull.get().number());
            LateCycle.retire(state);
            return Optional.empty();
        }
        if (pass.wears(Label.IMPLEMENTING)) {
            state.clear(Late.OWED_PUSH, Late.OWED_PUSH_LEASE, Late.OWED_PUSH_BASIS);
            return Optional.empty();
        }
        if (state.parked(Park.LATE_MEASUREMENT_FAILED)) {
            // The gate lifts this park itself, and says nothing of it.
            return Optional.of(
                    pass.turn().retryDue() ? push(commit) : Step.none().retryLater());
        }
        return Optional.of(state.parked() ? pass.parks().retry(() -> push(commit)) : push(commit));
    }

    /** The stage cannot make this candidate again, so it stays owed, with the stage's bookkeeping, until it has landed. */
    private Step push(String commit) {
        var state = pass.state();
        var lease = state.get(Late.OWED_PUSH_LEASE)
                .or(() -> state.get(Late.PUBLICATION).map(Late.Publication::publishedSha));
        if (lease.isEmpty()) {
            return new SizeGate(pass)
                    .refuse(
                            "%s is still to be pushed, but my pinned comment does not say which head it may replace."
                                    .formatted(commit),
                            "Restore `" + Late.OWED_PUSH_LEASE + "` from its edit history, or reply with guidance.");
        }
        var spends = state.get(Late.SPENDS);
        var bookkeeping = Spends.owed(state)
                .andThen(later -> later.clear(Late.OWED_PUSH, Late.OWED_PUSH_LEASE, Late.OWED_PUSH_BASIS, Late.SPENDS));
        var step = pass.publisher()
                .publish(
                        Candidate.of(commit, lease.get()).owing(bookkeeping),
                        Step.none().again());
        if (!state.has(Late.CANDIDATE)) {
            state.set(Late.OWED_PUSH, commit);
            state.set(Late.OWED_PUSH_LEASE, lease.get());
            state.put(Late.SPENDS, spends);
        }
        return step;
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
