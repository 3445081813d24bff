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
import orchestrator.engine.Turn;

/**
 * The caps on running agents and commands. Whoever finds no slot joins a queue and holds no thread: people's input
 * goes first, then the repository that was served longest ago, then its oldest issue.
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

    /** One repository's holders and waiters. */
    final class Share {
        private final int limit;
        private final Set<Integer> holders = new HashSet<>();
        private final Map<Integer, Waiter> waiters = new HashMap<>();
        private final TreeSet<Waiter> queue =
                new TreeSet<>(Comparator.comparing(Waiter::urgency).thenComparing(Waiter::issue));
        private long lastServed;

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
                var waiter = new Waiter(issue, urgency, wake);
                waiters.put(issue, waiter);
                queue.add(waiter);
                return false;
            }
        }

        /** Gives up the issue's slot or its place in the queue, whichever it has. Wakes run with no lock held. */
        void release(int issue) {
            Optional<Waiter> next;
            synchronized (Slots.this) {
                leaveQueue(issue);
                if (!holders.remove(issue)) {
                    return;
                }
                taken--;
                next = shares.stream()
                        .filter(share -> !share.queue.isEmpty() && share.hasRoom())
                        .min(Comparator.<Share, Turn.Urgency>comparing(share -> share.queue.first().urgency)
                                .thenComparing(share -> share.lastServed))
                        .map(Share::serveFirst);
            }
            next.ifPresent(waiter -> waiter.wake.run());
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
            return taken < globalLimit && holders.size() < limit;
        }
    }
}
