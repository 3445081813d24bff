package orchestrator.daemon;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import orchestrator.engine.Peers;
import orchestrator.engine.Turn;

/**
 * The caps on running agents and commands. Whoever finds no slot joins a queue and holds no thread: an urgent issue
 * goes first, then people's input, then the repository that was served longest ago, then its oldest issue.
 */
public final class Slots {
    private record Waiter(int issue, Turn.Urgency urgency, Runnable wake) {}

    private final int globalLimit;
    private final List<Share> shares = new ArrayList<>();
    private int taken;
    private long served;

    public Slots(int globalLimit) {
        this.globalLimit = globalLimit;
    }

    /** The slots as one repository, with its own cap, sees them. */
    synchronized Share share(int limit) {
        var share = new Share(limit);
        shares.add(share);
        return share;
    }

    /** Sets aside whatever slots the change has freed. Wakes run with no lock held. */
    private void change(Runnable change) {
        List<Waiter> woken;
        synchronized (this) {
            change.run();
            woken = Stream.generate(this::serveNext)
                    .takeWhile(Optional::isPresent)
                    .map(Optional::get)
                    .toList();
        }
        woken.forEach(waiter -> waiter.wake.run());
    }

    private Optional<Waiter> serveNext() {
        return shares.stream()
                .filter(share -> !share.queue.isEmpty() && share.hasRoom())
                .min(Comparator.<Share, Turn.Urgency>comparing(share -> share.queue.first().urgency)
                        .thenComparing(share -> share.lastServed))
                .map(Share::serveFirst);
    }

    /** One repository's holders and waiters. */
    final class Share {
        private final int limit;
        private final Set<Integer> holders = new HashSet<>();
        private final Map<Integer, Waiter> waiters = new HashMap<>();
        private final TreeSet<Waiter> queue =
                new TreeSet<>(Comparator.comparing(Waiter::urgency).thenComparing(Waiter::issue));
        private long lastServed;

        /** How many of the repository's slots are other hosts'. */
        private int elsewhere;

        private Share(int limit) {
            this.limit = limit;
        }

        /** False when none is free. The issue is then queued, and woken once a slot has been set aside for it. */
        boolean take(int issue, Turn.Urgency urgency, Runnable wake) {
            synchronized (Slots.this) {
                leaveQueue(issue);
                if (holders.contains(issue)) {
                    return true;
                }
                if (hasRoom()) {
                    give(issue);
                    return true;
                }
                join(new Waiter(issue, urgency, wake));
                return false;
            }
        }

        /** Gives up the issue's slot or its place in the queue, whichever it has. */
        void release(int issue) {
            change(() -> {
                leaveQueue(issue);
                taken -= holders.remove(issue) ? 1 : 0;
            });
        }

        /** The other hosts had the repository's last slot, so the issue gives its own back and is queued. */
        void refused(int issue, Turn.Urgency urgency, Runnable wake) {
            change(() -> {
                taken -= holders.remove(issue) ? 1 : 0;
                elsewhere = Math.max(elsewhere, limit - holders.size());
                join(new Waiter(issue, urgency, wake));
            });
        }

        void takenElsewhere(int count) {
            change(() -> elsewhere = count);
        }

        /** The first in the queue, if this host has room for it. */
        Optional<Peers.Place> firstWaiting() {
            synchronized (Slots.this) {
                return queue.stream()
                        .findFirst()
                        .filter(first -> taken < globalLimit)
                        .map(first -> new Peers.Place(first.urgency, first.issue));
            }
        }

        private void join(Waiter waiter) {
            waiters.put(waiter.issue, waiter);
            queue.add(waiter);
        }

        private Waiter serveFirst() {
            var first = queue.first();
            leaveQueue(first.issue);
            give(first.issue);
            return first;
        }

        private void leaveQueue(int issue) {
            Optional.ofNullable(waiters.remove(issue)).ifPresent(queue::remove);
        }

        private void give(int issue) {
            holders.add(issue);
            taken++;
            lastServed = ++served;
        }

        private boolean hasRoom() {
            return taken < globalLimit && holders.size() + elsewhere < limit;
        }
    }
}
