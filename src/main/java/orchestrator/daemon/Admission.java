package orchestrator.daemon;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.process.Stopping;
import orchestrator.workflow.Project;

/** The door through which every repository's work starts. It is shut for a cleanup, an update or the shutdown. */
final class Admission {
    private final List<Poller> pollers = new CopyOnWriteArrayList<>();
    private final Map<Poller, Connected> connected = new ConcurrentHashMap<>();
    private final Semaphore door = new Semaphore(1);
    private boolean shutForGood;

    /** A poller is about to make a new scheduler for as long as it still has the one from before it connected. */
    private record Connected(Project project, Optional<Scheduler> before) {}

    /** Adds a poller, which is made around a connection that waits at the door. */
    void add(Supplier<Project> connect, Function<Supplier<Project>, Poller> make) {
        int index = pollers.size();
        pollers.add(make.apply(() -> {
            var poller = pollers.get(index);
            connected.remove(poller);
            var project = connect.get();
            enter();
            connected.put(poller, new Connected(project, poller.scheduler()));
            door.release();
            return project;
        }));
    }

    List<Poller> pollers() {
        return pollers;
    }

    List<Project> projects() {
        return connected.values().stream().map(Connected::project).toList();
    }

    /** Admits nothing until {@link #reopen}. False when work was still running after this long. */
    boolean shut(Duration patience) {
        enter();
        boolean starting = connected.entrySet().stream()
                .anyMatch(entry -> entry.getKey().scheduler().equals(entry.getValue().before));
        return !starting && drain(patience);
    }

    synchronized void reopen() {
        schedulers().forEach(scheduler -> scheduler.admit(!shutForGood));
        door.release();
    }

    /** False when work was still running after this long. */
    boolean shutForGood(Duration patience) {
        synchronized (this) {
            shutForGood = true;
        }
        return drain(patience);
    }

    List<Scheduler> schedulers() {
        return pollers.stream().flatMap(poller -> poller.scheduler().stream()).toList();
    }

    private boolean drain(Duration patience) {
        long began = System.nanoTime();
        var schedulers = schedulers();
        schedulers.forEach(scheduler -> scheduler.admit(false));
        return schedulers.stream()
                .allMatch(scheduler -> scheduler.awaitIdle(patience.minusNanos(System.nanoTime() - began)));
    }

    private void enter() {
        try {
            door.acquire();
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
    }
}
