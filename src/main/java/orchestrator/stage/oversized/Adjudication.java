package orchestrator.stage.oversized;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.Run;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.ExemptionState;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HeldPull;
import orchestrator.sizegate.HoldPull;
import orchestrator.stage.Stage;
import orchestrator.state.Park;

/**
 * Decomposing, while the size gate holds a candidate: an adjudicator splits it, asks a question, or calls it one piece.
 *
 * @param otherwise the stage for an issue that holds none
 */
public record Adjudication(Stage otherwise) implements Stage {
    @Override
    public Step next(View view) {
        return WaitingCommit.parkIfDamaged(view)
                .or(() -> parkIfIncomplete(view))
                .or(() -> Cycle.in(Cycle.Status.HELD, view).map(cycle -> held(view, cycle)))
                .or(new Revision(view)::handBackIfSmall)
                .orElseGet(() -> otherwise.next(view));
    }

    @Override
    public Step after(Run run, View view) {
        return switch (run.task()) {
            case ADJUDICATE -> new Adjudicator(view, Cycle.of(view).orElseThrow()).after(run);
            case REVISE -> new Revision(view).after(run);
            default -> otherwise.after(run, view);
        };
    }

    private static Optional<Step> parkIfIncomplete(View view) {
        var gate = GateState.of(view);
        return gate.hasCommit()
                        && (gate.measurement().isEmpty()
                                || gate.idOf(view.number()).isEmpty())
                ? Optional.of(
                        Step.park(
                                Park.LATE_GENERATION_INCOMPLETE,
                                "The record of the oversized change in my pinned comment is incomplete. Restore it from the comment's edit history."))
                : Optional.empty();
    }

    private static Step held(View view, Cycle cycle) {
        var history = view.git().history();
        if (!history.has(cycle.candidate()) || !history.has(cycle.measured().baseSha())) {
            return Step.park(
                    Park.LATE_EVIDENCE_MISSING,
                    "The oversized commit %s is not on this host. Bring it into the clone, or close this issue and restart it."
                            .formatted(cycle.candidate()));
        }
        return new Authorizing(view, cycle)
                .granted()
                .map(terms -> view.after(
                        ExemptionState.granted(terms),
                        granted -> Guidance.first(granted, cycle, next -> new Authorizing(next, cycle).publish())))
                .or(() -> holdPull(view, cycle))
                .orElseGet(() -> Guidance.first(view, cycle, next -> adjudicate(next, cycle)));
    }

    private static Step adjudicate(View view, Cycle cycle) {
        var adjudicator = new Adjudicator(view, cycle);
        return adjudicator
                .ruling()
                .map(ruling -> switch (ruling.verdict()) {
                    case QUESTION ->
                        Step.parkOnce(
                                Park.LATE_QUESTION,
                                "The planner needs your input:\n\n"
                                        + view.quoting().words(requireNonNull(ruling.question())),
                                "Reply here to answer.");
                    case SINGLE -> new Authorizing(view, cycle).await(ruling);
                    case SPLIT -> new OversizedSplit(view, cycle).carryOut(ruling);
                })
                .orElseGet(adjudicator::start);
    }

    /** An open pull request says not to merge it for as long as the candidate is held. */
    private static Optional<Step> holdPull(View view, Cycle cycle) {
        return cycle.publication()
                .map(over -> view.pull(over.publishedPrNumber()))
                .or(view::findPull)
                .filter(pull -> pull.open() && !OversizedSplit.begun(view))
                .flatMap(pull -> {
                    if (cycle.hold()
                            .filter(hold -> hold.number() != pull.number())
                            .isPresent()) {
                        return Optional.of(Step.of(new HoldPull(false))
                                .onceLanded(GateState.holding(Optional.empty()))
                                .continueNow());
                    }
                    if (cycle.hold()
                            .filter(hold -> !hold.body().equals(pull.body()))
                            .isPresent()) {
                        return Optional.empty();
                    }
                    var holding = GateState.holding(Optional.of(new HeldPull(pull.number(), pull.head(), pull.body())));
                    return Optional.of(
                            Cycle.looksHeld(pull.body()) || !Adjudicator.fits(view, holding)
                                    ? GateEvents.failed(
                                            view,
                                            "plan_pr_hold_failed",
                                            Step.park(
                                                    Park.LATE_PLAN_PR_HOLD_FAILED,
                                                    "I could not replace the description of #%d with a warning not to merge it: it is too long to keep, or is such a warning already. Edit it."
                                                            .formatted(pull.number())))
                                    : Step.of(holding).then(new HoldPull(true)).continueNow());
                });
    }
}
