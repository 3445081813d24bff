package orchestrator.stage.oversized;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.delivery.Finish;
import orchestrator.delivery.Restart;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.LateEvent;
import orchestrator.event.Wait;
import orchestrator.sizegate.CancelState;
import orchestrator.sizegate.ClosePull;
import orchestrator.sizegate.Closes;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.CycleId;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HeldPull;
import orchestrator.sizegate.HoldPull;
import orchestrator.sizegate.Leftovers;
import orchestrator.sizegate.NoteClose;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.stage.Guard;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.text.Lists;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closing an issue cancels its size gate cycle for good. Once the cycle has left nothing behind, the issue is rejected. */
public final class Cancellation implements Guard {
    private static final Logger LOG = LoggerFactory.getLogger(Cancellation.class);

    @Override
    public Step check(View view, Function<View, Step> rest) {
        return cancel(view)
                .map(cancelled -> view.after(cancelled, Cancellation::notice))
                .map(told -> view.issue().open() ? told.continueSoon() : told.continueNow())
                .or(() -> Cycle.in(Cycle.Status.CANCELLED, view).map(cycle -> afterwards(view, cycle)))
                .orElseGet(() -> rest.apply(view));
    }

    @Override
    public Step whilePaused(View view) {
        return cancel(view).orElse(Step.none());
    }

    /** Records a close that cancels the cycle. It counts even if the issue is open again by now. */
    private static Optional<Step> cancel(View view) {
        return Cycle.of(view)
                .filter(cycle -> cycle.status() != Cycle.Status.CANCELLED
                        && closed(view, cycle)
                        && !Family.of(view).resolved())
                .map(Cycle::identity)
                .or(() -> closedAsItRetired(view))
                .map(id -> {
                    var cancelled = Change.all(
                            GateState.inCycle(id),
                            Family.resolvedAt(Optional.empty()),
                            CancelState.cancelledAt(view.now()),
                            Parking.lifted());
                    return Step.of(cancelled)
                            .emitAtOnce(new LateEvent.LateCancellation(GateEvents.facts(view.with(cancelled))));
                });
    }

    private static boolean closed(View view, Cycle cycle) {
        return !(view.wears(Label.DONE, Label.REJECTED) && cycle.status() == Cycle.Status.IDLE)
                && (!view.issue().open() || new Closes(view).seen())
                && !cycle.overtaken(view::pull);
    }

    /** A poll may have left a close's receipt just as that cycle was retired. */
    private static Optional<CycleId> closedAsItRetired(View view) {
        var gate = GateState.of(view);
        return gate.retired()
                .filter(retired -> !gate.hasCycle() && !view.wears(Label.DONE, Label.REJECTED))
                .map(retired -> new CycleId(retired, 0, Descent.of(view).rootOr(view.number()), view.number(), null))
                .filter(id -> new Closes(view.with(GateState.inCycle(id))).recorded());
    }

    private static Step notice(View view) {
        return new Closes(view).recorded() ? Step.none() : Step.of(new NoteClose());
    }

    private static Step afterwards(View view, Cycle cycle) {
        if (view.wears(Label.REJECTED) && CancelState.of(view).rejectedFor(cycle)) {
            return Step.none();
        }
        return restartAskedFor(view, cycle) ? new Restart(view).afterCancelling(cycle) : end(view, cycle);
    }

    /** Only an operator's removal of a rejected label that we really applied. */
    private static boolean restartAskedFor(View view, Cycle cycle) {
        var cancel = CancelState.of(view);
        return view.issue().open()
                && cancel.rejectedFor(cycle)
                && (cancel.restartAccepted()
                        || (view.label().isEmpty() && (cancel.labelConfirmed() || weRejectedItLast(view))));
    }

    private static boolean weRejectedItLast(View view) {
        return Lists.last(view.stagesWeApplied(), 1).contains(Label.REJECTED);
    }

    private static Step end(View view, Cycle cycle) {
        var ledger = SplitLedger.of(view);
        var held = cycle.hold().map(hold -> String.valueOf(hold.number()));
        boolean strayPull = ledger.resources().stream()
                .anyMatch(entry -> entry.kind() == Resource.Kind.PLAN_PR
                        && entry.state() != Resource.State.RECONCILED
                        && !held.equals(Optional.of(entry.target())));
        boolean damaged =
                GateState.of(view).isDamaged(GateState.Part.HELD_PULL) || ledger.resourcesDamaged() || strayPull;
        if ((damaged || ledger.resources().stream().anyMatch(Resource::undeleted))
                && !view.issue().open()
                && view.label().filter(Label::planning).isEmpty()) {
            // After a restart, nothing would come back to a closed issue under this label.
            return Step.of(MoveLabel.of(view, Family.of(view).umbrella() ? Label.UMBRELLA : Label.DECOMPOSING))
                    .continueNow();
        }
        if (damaged) {
            LOG.warn("{}: its ending waits, since its ledger or a held description cannot be read", view);
            return Step.none()
                    .waitingFor(Wait.forPerson(
                            "its size gate record to be repaired",
                            "Restore the pinned comment from its edit history."));
        }
        int id = cycle.identity().cycleId();
        boolean unsealed = !ledger.sealed().equals(Optional.of(id)) && OversizedSplit.begun(view);
        return view.after(
                unsealed
                        ? new OversizedSplit(view, cycle).unrecordedChild().and(SplitLedger.sealedFor(id))
                        : Change.NONE,
                next -> notice(next).then(cleanUp(next, cycle)));
    }

    private static Step cleanUp(View view, Cycle cycle) {
        var pull = cycle.hold().map(HeldPull::number);
        var close = pull.map(number -> Step.of(new HoldPull(false))
                        .then(new ClosePull(
                                number,
                                "",
                                ":no_entry_sign: #%d was closed while its oversized change waited for a decision, so this pull request is closed too."
                                        .formatted(view.number()),
                                cycle.marker("late-cancellation"))))
                .orElse(Step.none());
        boolean closed = pull.filter(number -> view.pull(number).open()
                        || !SplitLedger.of(view)
                                .resources()
                                .contains(ClosePull.entry(number, Resource.State.RECONCILED)))
                .isEmpty();
        // The pull request is asked for again at the very end, since a person may reopen it during the deletions.
        return closed ? new Leftovers(view).clearThen(cleared -> reject(cleared, cycle, close)) : close.continueNow();
    }

    private static Step reject(View view, Cycle cycle, Step closePull) {
        if (view.wears(Label.QUESTION)) {
            LOG.info("{}: its cycle is cancelled, and its label is left to the person who set it", view);
            return Step.none();
        }
        var childrenLetGo = Change.each(
                SplitLedger.of(view).resources(),
                resource -> SplitLedger.entered(resource.in(Resource.State.RECONCILED))
                        .onlyIf(resource.kind() == Resource.Kind.CHILD));
        // This move is a repair, and is made from any label.
        return closePull
                .with(childrenLetGo)
                .onceLanded(CancelState.rejecting(cycle))
                .then(CancelState.of(view).rejected().isPresent() ? Step.none() : new Finish(view).receipt())
                .then(MoveLabel.of(view, Label.REJECTED))
                .onceLanded(CancelState.labelLanded(), Parking.lifted());
    }
}
