package orchestrator.stage.late;

import java.util.Optional;
import orchestrator.event.LateEvent;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Meter;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.ClosePull;
import orchestrator.workflow.effect.HoldPull;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.effect.NoteClose;
import orchestrator.workflow.late.LateEvents;
import orchestrator.workflow.late.Leftovers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closing an issue cancels its late cycle for good. Once the cycle has left nothing behind, the issue is rejected. */
public final class Cancellation implements Guard {
    private static final Logger LOG = LoggerFactory.getLogger(Cancellation.class);

    @Override
    public Optional<Step> check(Pass pass) {
        if (mark(pass)) {
            var notice = notice(pass, LateCycle.of(pass.state()).orElseThrow());
            return Optional.of(pass.issue().open() ? notice.goOn(pass) : notice.again());
        }
        return LateCycle.in(LateCycle.Status.CANCELLED, pass.state()).map(cycle -> {
            var restart = new Restart(pass, cycle);
            if (pass.wears(Label.REJECTED)
                    && pass.state().holds(Late.TERMINAL, cycle.identity().cycleId())) {
                return Step.none();
            }
            return restart.askedFor() ? restart.begin() : end(pass, cycle);
        });
    }

    @Override
    public void whileHeld(Pass pass) {
        mark(pass);
    }

    /** Records a close that cancels the cycle. It counts even if the issue is open again by now. */
    private static boolean mark(Pass pass) {
        var state = pass.state();
        var found = LateCycle.of(state)
                .filter(cycle -> cycle.status() != LateCycle.Status.CANCELLED && closed(pass, cycle))
                .filter(cycle -> !state.has(Keys.UMBRELLA_RESOLVED_AT))
                .or(() -> closedAsItRetired(pass));
        if (found.isEmpty()) {
            return false;
        }
        state.set(Late.IDENTITY, found.get().identity());
        state.clear(Late.RETIRED, Keys.UMBRELLA_RESOLVED_AT);
        state.set(Late.CANCELLED, true);
        state.set(Late.CANCELLED_AT, pass.now());
        state.put(Late.CANCELLED_PHASE, state.get(Late.PHASE));
        state.set(Late.PHASE, Late.Phase.CANCELLING);
        state.unpark();
        pass.emit(new LateEvent.LateCancellation(LateEvents.of(state)));
        return true;
    }

    private static boolean closed(Pass pass, LateCycle cycle) {
        if (pass.label().filter(Label::ended).isPresent() && cycle.status() == LateCycle.Status.IDLE) {
            return false;
        }
        return (!pass.issue().open() || pass.closedOnItsCycle()) && !cycle.overtaken(pass::pull);
    }

    /** A poll may have left a close's receipt just as that cycle was retired. */
    private static Optional<LateCycle> closedAsItRetired(Pass pass) {
        return pass.state()
                .get(Late.RETIRED)
                .filter(retired -> !pass.state().has(Late.IDENTITY) && !pass.wears(Label.DONE, Label.REJECTED))
                .map(retired -> new LateCycle(
                        LateCycle.Status.IDLE,
                        new Late.Identity(
                                retired,
                                0,
                                pass.state()
                                        .get(Late.ANCESTRY)
                                        .map(Late.Ancestry::rootIssue)
                                        .orElse(pass.number()),
                                pass.number(),
                                null),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()))
                .filter(cycle -> pass.said(pass.number(), cycle.closeReceipt()).isPresent());
    }

    private static Step notice(Pass pass, LateCycle cycle) {
        return pass.said(pass.number(), cycle.closeReceipt()).isPresent()
                ? Step.none()
                : Step.none().then(new NoteClose());
    }

    private static Step end(Pass pass, LateCycle cycle) {
        var state = pass.state();
        var pull = cycle.hold().map(Late.Hold::number);
        boolean strayPull = state.list(Late.RESOURCES).stream()
                .anyMatch(entry -> entry.kind() == Late.Resource.Kind.PLAN_PR
                        && entry.state() != Late.Resource.State.RECONCILED
                        && !pull.map(String::valueOf).equals(Optional.of(entry.target())));
        boolean damaged = state.damaged(Late.HOLD) || state.damaged(Late.RESOURCES) || strayPull;
        if ((damaged || state.list(Late.RESOURCES).stream().anyMatch(Late.Resource::owed))
                && !pass.issue().open()
                && pass.label().filter(Label::planning).isEmpty()) {
            // After a restart, nothing would come back to a closed issue under this label.
            return Step.none()
                    .then(MoveLabel.of(pass, state.is(Family.UMBRELLA) ? Label.UMBRELLA : Label.DECOMPOSING))
                    .again();
        }
        if (damaged) {
            LOG.warn("{}: its ending waits, since its ledger or a held description cannot be read", pass);
            return Step.none().waitingFor("its size gate record to be repaired");
        }
        if (!state.holds(Late.SEALED, cycle.identity().cycleId()) && LateSplit.begun(state)) {
            new LateSplit(pass, cycle).adoptUnrecordedChild();
            state.set(Late.SEALED, cycle.identity().cycleId());
        }
        var close = pull.map(number -> Step.none()
                        .then(new HoldPull(false))
                        .then(new ClosePull(
                                number,
                                "",
                                ":no_entry_sign: #%d was closed while this pull request was held, so it is closed too."
                                        .formatted(pass.number()),
                                cycle.marker("late-cancellation"))))
                .orElse(Step.none());
        boolean settled = pull.filter(number -> pass.pull(number).open()
                        || !state.list(Late.RESOURCES)
                                .contains(ClosePull.entry(number, Late.Resource.State.RECONCILED)))
                .isEmpty();
        // The pull request is asked for again at the very end, since a person may reopen it during the deletions.
        return notice(pass, cycle)
                .then(settled ? new Leftovers(pass).settleThen(() -> reject(pass, cycle, close)) : close.again());
    }

    private static Step reject(Pass pass, LateCycle cycle, Step closePull) {
        var state = pass.state();
        if (pass.wears(Label.QUESTION)) {
            LOG.info("{}: its cycle is cancelled, and its label is left to the person who set it", pass);
            return Step.none();
        }
        state.list(Late.RESOURCES).stream()
                .filter(resource -> resource.kind() == Late.Resource.Kind.CHILD)
                .forEach(child -> child.in(Late.Resource.State.RECONCILED).enter(state));
        // This move is a repair, and is made from any label.
        return closePull
                .pin(later -> later.set(Late.TERMINAL, cycle.identity().cycleId()))
                .then(new Meter(pass)
                        .receipt()
                        .filter(receipt -> !state.has(Late.TERMINAL))
                        .map(Step.none()::say)
                        .orElse(Step.none()))
                .then(MoveLabel.of(pass, Label.REJECTED))
                .pin(later -> {
                    later.set(Late.TERMINAL_CONFIRMED, true);
                    later.unpark();
                });
    }
}
