package orchestrator.daemon;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import orchestrator.config.Target;
import orchestrator.workflow.Turn;

/**
 * The caps on running agents and commands. Whoever finds no slot joins a queue and holds no thread: people's input
 * goes first, then the repository that was served longest ago, then its oldest issue.
 */
public final class Slots {
    /** One issue of one repository. */
    record Ticket(Target repository, int issue) {}

    private record Waiter(Turn.Urgency urgency, Runnable wake) {}

    private final int globalLimit;
    private final Set<Ticket> taken = new HashSet<>();
    private final Map<Ticket, Waiter> queue = new HashMap<>();
    private final Map<Target, Long> lastServed = new HashMap<>();
    private long served;

    public Slots(int globalLimit) {
        this.globalLimit = globalLimit;
    }

    /** False when none is free. The ticket is then queued, and woken once a slot has been set aside for it. */
    synchronized boolean take(Ticket ticket, Turn.Urgency urgency, Runnable wake) {
        if (!taken.contains(ticket) && !hasRoom(ticket)) {
            queue.put(ticket, new Waiter(urgency, wake));
            return false;
        }
        give(ticket);
        return true;
    }

    /** Gives up the ticket's slot or its place in the queue, whichever it has. */
    void release(Ticket ticket) {
        var woken = new ArrayList<Runnable>();
        synchronized (this) {
            queue.remove(ticket);
            taken.remove(ticket);
            for (var next = next(); next.isPresent(); next = next()) {
                woken.add(next.get().getValue().wake);
                give(next.get().getKey());
            }
        }
        woken.forEach(Runnable::run);
    }

    private Optional<Map.Entry<Ticket, Waiter>> next() {
        return queue.entrySet().stream()
                .filter(waiting -> hasRoom(waiting.getKey()))
                .min(Comparator.<Map.Entry<Ticket, Waiter>, Turn.Urgency>comparing(
                                waiting -> waiting.getValue().urgency)
                        .thenComparing(waiting -> lastServed.getOrDefault(waiting.getKey().repository, 0L))
                        .thenComparing(waiting -> waiting.getKey().issue));
    }

    private void give(Ticket ticket) {
        queue.remove(ticket);
        taken.add(ticket);
        lastServed.put(ticket.repository, ++served);
    }

    private boolean hasRoom(Ticket ticket) {
        return taken.size() < globalLimit
                && taken.stream()
                                .filter(other -> other.repository.slug().equals(ticket.repository.slug()))
                                .count()
                        < ticket.repository.parallelLimit();
    }
}
