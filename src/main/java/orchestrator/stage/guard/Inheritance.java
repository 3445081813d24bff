package orchestrator.stage.guard;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.Surface;
import orchestrator.workflow.effect.PublishEvidence;
import orchestrator.workflow.report.Approval;
import orchestrator.workflow.report.ArtifactComment;
import orchestrator.workflow.report.EvidenceFile;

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

    @Override
    public Optional<Step> check(Pass pass) {
        if (pass.label()
                .filter(label -> label.published() || label == Label.IMPLEMENTING)
                .isEmpty()) {
            return Optional.empty();
        }
        return halfDone(pass, SQUASH, Park.SQUASH_FAILED, "squash")
                .or(() -> halfDone(pass, REBASE, Park.AUTO_BASE_REBASE_FAILED, "rebase"))
                .or(() -> report(pass))
                .or(() -> evidence(pass))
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
        var input = pass.conversation().unread(Surface.ISSUE);
        if (input.items().stream()
                .noneMatch(item -> item.comment().id() > notice.get().id())) {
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
        pass.reports().oweForRewrite(head).accept(state);
        Approval.withdraw(state);
        return Optional.of(
                (pass.wears(Label.VALIDATING) ? Step.none() : Step.none().moveTo(Label.VALIDATING)).again());
    }

    /** A report that was bound to a commit, and perhaps posted, but not settled. */
    private static Optional<Step> report(Pass pass) {
        var state = pass.state();
        if (state.damaged(Keys.REPORT_BOUND)
                || (state.has(Keys.REPORT_BOUND)
                        && (state.damaged(Keys.REPORT) || state.damaged(Keys.REPORT_HANDOFF)))) {
            return state.parked() && !state.parked(Park.REPORT_RECORD_DAMAGED)
                    ? Optional.empty()
                    : Optional.of(pass.parks()
                            .parkOnce(
                                    Park.REPORT_RECORD_DAMAGED,
                                    "A developer report's record in my pinned comment cannot be read.",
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
                            && state.holds(Keys.PUSHED, head)
                            && pass.reports().publishable();
                    return provable ? Optional.of(pass.reports().publish(head).again()) : Optional.empty();
                });
    }

    private static Optional<Step> evidence(Pass pass) {
        var state = pass.state();
        var pending = state.get(Keys.EVIDENCE_PENDING)
                .filter(evidence -> state.get(Keys.EVIDENCE)
                        .filter(current -> current.revision() >= evidence.revision())
                        .isEmpty());
        state.clear(Keys.EVIDENCE_PENDING);
        return pending.flatMap(evidence -> {
            if (state.holds(Keys.PULL, evidence.pr())
                    && pass.pull().head().equals(evidence.sha())
                    && state.count(Keys.EVIDENCE_REVISION) <= evidence.revision()
                    && evidence.context().equals(pass.evidence().context())
                    && pass.conversation().requirements().are(evidence.requirements())
                    && evidence.subject().covers(state.get(Keys.REPORT))) {
                return Optional.of(
                        Step.none().then(new PublishEvidence(evidence)).again());
            }
            EvidenceFile.file(
                    state,
                    evidence.settled(new ArtifactComment(evidence).digest(), null),
                    EvidenceFile.Retired.ABANDONED);
            return Optional.empty();
        });
    }

    /** The keys that only say that a move to validating is owed. */
    private static Optional<Step> owedMove(Pass pass) {
        var state = pass.state();
        boolean owed = (pass.wears(Label.IN_REVIEW) && state.is(Keys.HAND_BACK_OWED))
                || (pass.wears(Label.FIXING) && state.is(Keys.FIX_SETTLED))
                || (pass.wears(Label.RESOLVING_CONFLICT)
                        && state.holds(Keys.CONFLICT_HANDED, pass.pull().head()));
        if (owed && pass.wears(Label.IN_REVIEW)) {
            state.set(Keys.REVIEW_ROUND, 0);
        }
        state.clear(Keys.HAND_BACK_OWED, Keys.FIX_SETTLED, Keys.CONFLICT_HANDED);
        return owed ? Optional.of(Step.none().moveTo(Label.VALIDATING)) : Optional.empty();
    }

    private static List<Key<?>> keys(String prefix, String... names) {
        return Arrays.stream(names)
                .<Key<?>>map(name -> Key.of(prefix + name, JsonNode.class).removable())
                .toList();
    }
}
