package orchestrator.stage.late;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.HoldPull;
import orchestrator.workflow.late.LateEvents;

/**
 * Decomposing, while the size gate holds a candidate: an adjudicator splits it, asks a question, or calls it one piece.
 *
 * @param otherwise the stage for an issue that holds none
 */
public record Adjudication(Stage otherwise) implements Stage {
    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        var cycle = LateCycle.in(LateCycle.Status.HELD, state);
        var damaged = Unpublished.parkIfDamaged(pass);
        if (damaged.isPresent()) {
            return damaged.get();
        }
        if (state.has(Late.FROZEN)
                && (state.damaged(Late.FROZEN)
                        || state.get(Late.IDENTITY)
                                .filter(identity -> identity.currentIssue() == pass.number())
                                .isEmpty())) {
            return pass.parks()
                    .park(
                            Park.LATE_GENERATION_INCOMPLETE,
                            "The size gate's record in my pinned comment is incomplete. Restore it from the comment's edit history.");
        }
        return cycle.map(held -> held(pass, held))
                .orElseGet(() -> new Revision(pass).handBackIfSmall().orElseGet(() -> otherwise.next(pass)));
    }

    @Override
    public Step after(Run run, Pass pass) {
        return switch (run.task()) {
            case ADJUDICATE -> new Adjudicator(pass, LateCycle.of(pass.state()).orElseThrow()).after(run);
            case REVISE -> new Revision(pass).after(run);
            default -> otherwise.after(run, pass);
        };
    }

    private static Step held(Pass pass, LateCycle cycle) {
        if (!pass.history().has(cycle.candidate())
                || !pass.history().has(cycle.measured().baseSha())) {
            return pass.parks()
                    .park(
                            Park.LATE_EVIDENCE_MISSING,
                            "The oversized commit %s is not on this host. Bring it into the clone, or close this issue and restart it."
                                    .formatted(cycle.candidate()));
        }
        var authorizing = new Authorizing(pass, cycle);
        if (authorizing.granted()) {
            return new Guidance(pass, cycle).check().orElseGet(authorizing::settle);
        }
        var adjudicator = new Adjudicator(pass, cycle);
        return placeHold(pass, cycle)
                .or(() -> new Guidance(pass, cycle).check())
                .orElseGet(() -> adjudicator
                        .ruling()
                        .map(ruling -> carryOut(pass, cycle, ruling))
                        .orElseGet(adjudicator::start));
    }

    private static Step carryOut(Pass pass, LateCycle cycle, Late.Ruling ruling) {
        return switch (ruling.verdict()) {
            case QUESTION ->
                pass.parks()
                        .parkOnce(
                                Park.LATE_QUESTION,
                                "The adjudicator needs your input:\n\n"
                                        + pass.quoting().words(requireNonNull(ruling.question())),
                                "Reply here to answer.");
            case SINGLE -> new Authorizing(pass, cycle).await(ruling);
            case SPLIT -> new LateSplit(pass, cycle).carryOut(ruling);
        };
    }

    /** An open pull request says not to merge it for as long as the candidate is held. */
    private static Optional<Step> placeHold(Pass pass, LateCycle cycle) {
        var state = pass.state();
        var pull = cycle.publication()
                .map(over -> pass.pull(over.publishedPrNumber()))
                .or(pass::findPull)
                .filter(open -> open.open() && !LateSplit.begun(state));
        if (pull.isEmpty()) {
            return Optional.empty();
        }
        if (cycle.hold().filter(hold -> hold.number() != pull.get().number()).isPresent()) {
            return Optional.of(Step.none()
                    .then(new HoldPull(false))
                    .pin(later -> later.clear(Late.HOLD))
                    .again());
        }
        if (cycle.hold().filter(hold -> !hold.body().equals(pull.get().body())).isPresent()) {
            return Optional.empty();
        }
        var holding = state.copy();
        holding.set(
                Late.HOLD,
                new Late.Hold(pull.get().number(), pull.get().head(), pull.get().body()));
        if (LateCycle.looksHeld(pull.get().body()) || !Adjudicator.fits(holding)) {
            LateEvents.failure(pass, "plan_pr_hold_failed");
            return Optional.of(pass.parks()
                    .park(
                            Park.LATE_PLAN_PR_HOLD_FAILED,
                            "I could not set aside the description of #%d: it is too long, or is an earlier hold's notice. Edit it."
                                    .formatted(pull.get().number())));
        }
        state.revertTo(holding);
        return Optional.of(Step.none().then(new HoldPull(true)).again());
    }
}
