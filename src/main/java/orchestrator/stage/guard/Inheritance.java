package orchestrator.stage.guard;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.state.PostedReport;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.Surface;
import orchestrator.workflow.report.Approval;
import orchestrator.workflow.report.PendingEvidence;

/** Finishes, or parks on, what the original daemon left when it was stopped in the middle of a step. */
public final class Inheritance implements Guard {
    private static final List<Key<?>> SQUASH = keys("late_collapse_", "head", "base_sha", "count");
    private static final List<Key<?>> REBASE = keys(
            "pending_auto_base_rebase_",
            "push_sha",
            "rewrite_pr",
            "rewrite_stage",
            "rewrite_base",
            "rewrite_sha",
            "announced_sha",
            "evidence_receipt");

    /** A round that these defer an edit for would stop at that edit anyway, so we go to the edit first. */
    private static final List<Key<?>> OWED_ROUND = keys("validating_reviewer_", "owes_a_round", "round_requirements");

    private static final Key<String> HANDED_BACK = Key.of("fixing_round_handed_back", String.class);

    @Override
    public Optional<Step> check(Pass pass) {
        if (pass.label().filter(Label::building).isEmpty()) {
            return Optional.empty();
        }
        OWED_ROUND.forEach(pass.state()::clear);
        pass.reports().saved().ifPresent(report -> report.markRead(pass.state()));
        return halfDone(pass, SQUASH, Park.SQUASH_FAILED, "squash")
                .or(() -> halfDone(pass, REBASE, Park.AUTO_BASE_REBASE_FAILED, "rebase"))
                .or(() -> unrecordedPull(pass))
                .or(() -> report(pass))
                .or(() -> PendingEvidence.resume(pass))
                .or(() -> owedMove(pass));
    }

    private static Optional<Step> halfDone(Pass pass, List<Key<?>> record, Park park, String what) {
        var state = pass.state();
        if (record.stream().noneMatch(state::has)) {
            return Optional.empty();
        }
        var receipt = Markers.receipt("half done " + what + state.get(record.get(0)));
        var notice = pass.said(pass.number(), receipt);
        if (notice.isEmpty() || !state.parked(park)) {
            return Optional.of(pass.parks()
                    .park(
                            park,
                            "An earlier version of this daemon was stopped in the middle of a %s of `%s`, and I can't tell how far it got."
                                    .formatted(what, pass.branch()),
                            "Check that the pull request holds the work, then reply `/orchestrator continue`. I will put the checkout on the pull request's head and carry on.\n\n"
                                    + receipt));
        }
        var input = pass.conversation().replies();
        if (input.items().stream()
                .noneMatch(item -> item.surface() != Surface.ISSUE
                        || item.comment().id() > notice.get().id())) {
            return Optional.of(Step.none());
        }
        input.leadingControls().markRead(state);
        state.unpark();
        record.forEach(state::clear);
        if (pass.findPull().isEmpty()) {
            return Optional.of(Step.none().again());
        }
        var head = pass.checkouts().pullHead();
        pass.checkouts().open().reset(head);
        var reported = state.get(Keys.REPORT).map(PostedReport::sha).orElse(head);
        state.set(Keys.REWRITE_DEBT, new Keys.RewriteDebt(pass.pull().number(), pass.branch(), reported, head));
        state.set(Keys.PUSHED, head);
        state.clear(Keys.VERDICT);
        Approval.withdraw(state);
        return Optional.of(
                (pass.wears(Label.VALIDATING) ? Step.none() : Step.none().moveTo(Label.VALIDATING)).again());
    }

    /** A new pull request that only its push's receipt names yet. Looking by branch could find someone else's. */
    private static Optional<Step> unrecordedPull(Pass pass) {
        var state = pass.state();
        return state.get(Keys.PUSHED_TO)
                .filter(number -> pass.wears(Label.IMPLEMENTING)
                        && !state.has(Keys.PULL)
                        && pass.checkouts()
                                .worktree()
                                .branchTip()
                                .filter(tip -> state.holds(Keys.PUSHED, tip))
                                .isPresent())
                .map(number -> {
                    state.set(Keys.PULL, number);
                    return Step.none().again();
                });
    }

    /** A report that was bound to a commit, and perhaps posted, but not settled. */
    private static Optional<Step> report(Pass pass) {
        var state = pass.state();
        if (state.has(Keys.REPORT_BOUND) && !consistent(state)) {
            return state.parked() && !state.parked(Park.REPORT_RECORD_DAMAGED)
                    ? Optional.empty()
                    : Optional.of(pass.parks()
                            .parkOnce(
                                    Park.REPORT_RECORD_DAMAGED,
                                    "A developer report's record in my pinned comment cannot be read, or contradicts the report before it.",
                                    "Repair it, or set `" + Keys.REPORT_BOUND + "` to null, and I will carry on."));
        }
        if (state.parked(Park.REPORT_RECORD_DAMAGED)) {
            state.unpark();
        }
        return state.get(Keys.REPORT_BOUND)
                .filter(bound -> pass.findPull().isPresent())
                .flatMap(bound -> {
                    if (state.get(Keys.REPORT_HANDOFF)
                            .filter(handoff -> handoff.receipt().equals(bound.receipt()))
                            .isPresent()) {
                        state.clear(Keys.REPORT_BOUND);
                        return Optional.empty();
                    }
                    var head = pass.pull().head();
                    boolean provable = head.equals(bound.sha())
                            && Objects.equals(bound.pr(), pass.pull().number())
                            && state.holds(Keys.PUSHED, head)
                            && pass.reports().publishable()
                            && pass.checkouts().position() == Checkouts.Position.LEVEL
                            && pass.checkouts().open().changes().isEmpty();
                    return provable ? Optional.of(pass.reports().publish(head).again()) : Optional.empty();
                });
    }

    /** Whether the bound report can be read, and follows on the last one that was settled, or is that one. */
    private static boolean consistent(PinnedState state) {
        var bound = state.get(Keys.REPORT_BOUND);
        if (bound.isEmpty() || (!state.written(Keys.REPORT) && !state.written(Keys.REPORT_HANDOFF))) {
            return bound.isPresent();
        }
        return state.get(Keys.REPORT)
                .flatMap(posted -> state.get(Keys.REPORT_HANDOFF)
                        .filter(handoff -> handoff.of(posted))
                        .filter(handoff -> handoff.receipt().equals(bound.get().receipt())
                                ? bound.get().became(posted)
                                : posted.revision() <= bound.get().revision()))
                .isPresent();
    }

    /** The keys that only say that a move to validating is owed. In review leaves one too when an edit parks. */
    private static Optional<Step> owedMove(Pass pass) {
        var state = pass.state();
        boolean owed = (pass.wears(Label.IN_REVIEW) && state.is(Keys.HAND_BACK_OWED))
                || (pass.wears(Label.FIXING) && roundIsOver(state))
                || (pass.wears(Label.RESOLVING_CONFLICT)
                        && state.holds(Keys.CONFLICT_HANDED, pass.pull().head()));
        if (owed && pass.wears(Label.IN_REVIEW)) {
            state.set(Keys.REVIEW_ROUND, 0);
            if (state.is(Keys.DRIFT_OPEN) || pass.reports().owed()) {
                state.set(Keys.ROUND_ALREADY_RESET, true);
            }
        }
        if (owed && pass.wears(Label.FIXING) && state.parked(Park.PUSH_FAILED)) {
            state.unpark();
        }
        state.clear(Keys.HAND_BACK_OWED, Keys.FIX_SETTLED, Keys.CONFLICT_HANDED, HANDED_BACK);
        return owed ? Optional.of(Step.none().moveTo(Label.VALIDATING)) : Optional.empty();
    }

    /** Whether a fix's own report has settled, and no reviewer has read it and no new round has begun. */
    private static boolean roundIsOver(PinnedState state) {
        boolean settled = state.get(Keys.REPORT_HANDOFF)
                .filter(handoff -> state.holds(HANDED_BACK, handoff.receipt())
                        || (state.is(Keys.FIX_SETTLED) && (handoff.under() == null || handoff.under() == Label.FIXING)))
                .isPresent();
        return settled
                && !state.has(Keys.FIX_ASKED_AT)
                && !state.has(Keys.FIX_FINDINGS)
                && state.get(Keys.RETURNED_SUBJECT)
                        .filter(read -> read.covers(state.get(Keys.REPORT)))
                        .isEmpty();
    }

    private static List<Key<?>> keys(String prefix, String... names) {
        return Arrays.stream(names)
                .<Key<?>>map(name -> Key.of(prefix + name, JsonNode.class).removable())
                .toList();
    }
}
