package orchestrator.daemon;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import orchestrator.engine.Turn;
import orchestrator.process.Threads;

/** Where one repository's passes stand with the slots: yet to ask, or ended to wait for one. */
final class SlotWaits {
    private static final Duration ELDERS_HEAD_START = Duration.ofSeconds(2);

    /** Ending a pass between two runs costs a write and a new reading, so it first waits this long for its slot. */
    private static final Duration BETWEEN_RUNS = Duration.ofSeconds(2);

    private final Slots.Share slots;
    private final Object lock;
    private final IntConsumer wake;
    private final TreeSet<Integer> yetToAsk = new TreeSet<>();
    private final Set<Integer> urgentYetToAsk = new HashSet<>();
    private final Set<Integer> waiting = new HashSet<>();

    private final Set<Integer> hadSlot = new HashSet<>();

    /** For each running pass: whether, if it ends for want of a slot, it may go on at once. */
    private final Map<Integer, Boolean> ready = new HashMap<>();

    /** The lock is the scheduler's, which holds it around every call but those that say otherwise. */
    SlotWaits(Slots.Share slots, Object lock, IntConsumer wake) {
        this.slots = slots;
        this.lock = lock;
        this.wake = wake;
    }

    /** True when the pass takes up one that ended to wait for a slot. */
    boolean begun(int issue, boolean urgent) {
        boolean resumed = waiting.remove(issue);
        if (!resumed) {
            (urgent ? urgentYetToAsk : yetToAsk).add(issue);
        }
        ready.put(issue, false);
        return resumed;
    }

    /** Passes that begin together reach for a slot urgent and then oldest first, whichever of them GitHub answers sooner. */
    boolean take(int issue, Turn.Urgency urgency, BooleanSupplier admitting) {
        // Only those that have begun by now: a start's rounds go on beginning for minutes.
        var elders = Set.copyOf(yetToAsk.headSet(issue));
        var urgent = Set.copyOf(urgentYetToAsk);
        Threads.await(
                lock,
                ELDERS_HEAD_START,
                () -> !yetToAsk.contains(issue)
                        || (Collections.disjoint(urgent, urgentYetToAsk) && Collections.disjoint(elders, yetToAsk)));
        yetToAsk.remove(issue);
        urgentYetToAsk.remove(issue);
        // A pass that is turned away only because none is admitted goes on as soon as they are.
        ready.put(issue, !admitting.getAsBoolean());
        BooleanSupplier taken = () -> admitting.getAsBoolean() && slots.take(issue, urgency, () -> setAside(issue));
        boolean got = taken.getAsBoolean()
                || (hadSlot.contains(issue)
                        && Threads.await(lock, BETWEEN_RUNS, () -> ready.getOrDefault(issue, false))
                        && taken.getAsBoolean());
        if (got) {
            hadSlot.add(issue);
        }
        return got;
    }

    /** This may wake another repository's issue, so no lock may be held. */
    void release(int issue) {
        slots.release(issue);
    }

    /** Queues the issue again, since other hosts have the slot that it was given. No lock may be held. */
    void refused(int issue, Turn.Urgency urgency) {
        slots.refused(issue, urgency, () -> setAside(issue));
    }

    Slots.Share share() {
        return slots;
    }

    /** True when the pass ended for want of a slot, and need wait no longer. */
    boolean ended(int issue, boolean wantsSlot) {
        yetToAsk.remove(issue);
        urgentYetToAsk.remove(issue);
        hadSlot.remove(issue);
        if (wantsSlot) {
            waiting.add(issue);
        }
        return requireNonNull(ready.remove(issue)) && wantsSlot;
    }

    boolean has(int issue) {
        return waiting.contains(issue);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Only a pass that is still waiting is woken: under --once another would be a second step. */
    private void setAside(int issue) {
        synchronized (lock) {
            if (ready.replace(issue, true) == null && waiting.contains(issue)) {
                wake.accept(issue);
            }
            lock.notifyAll();
        }
    }
}
