package orchestrator.daemon;

import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.config.Target;
import orchestrator.engine.Project;
import orchestrator.process.Stopping;

/** The door through which every repository's work starts. It is shut for a cleanup, an update or the shutdown. */
final class Admission {
    private final Map<Target, Poller> pollers = new LinkedHashMap<>();
    private final Map<Target, Project> projects = new ConcurrentHashMap<>();
    private final Semaphore door = new Semaphore(1);
    private boolean shutForGood;

    /** Each poller is made around a connection that waits at the door, since it starts work as soon as it has one. */
    Admission(
            List<Target> targets,
            Function<Target, Project> connect,
            BiFunction<Target, Supplier<Project>, Poller> make) {
        targets.forEach(target -> pollers.put(target, make.apply(target, () -> admitted(connect.apply(target)))));
    }

    Collection<Poller> pollers() {
        return pollers.values();
    }

    List<Project> projects() {
        return List.copyOf(projects.values());
    }

    /** Admits nothing until {@link #reopen}. False when work was still running after this long. */
    boolean shut(Duration patience) {
        enter();
        // One that is through the door and has no scheduler yet could not be told to wait.
        boolean starting = pollers.entrySet().stream()
                .anyMatch(entry -> projects.containsKey(entry.getKey())
                        && entry.getValue().scheduler().isEmpty());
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
        return pollers().stream().flatMap(poller -> poller.scheduler().stream()).toList();
    }

    private boolean drain(Duration patience) {
        long began = System.nanoTime();
        var schedulers = schedulers();
        schedulers.forEach(scheduler -> scheduler.admit(false));
        return schedulers.stream()
                .allMatch(scheduler -> scheduler.awaitIdle(patience.minusNanos(System.nanoTime() - began)));
    }

    private Project admitted(Project project) {
        enter();
        projects.put(project.target(), project);
        door.release();
        return project;
    }

    private void enter() {
        try {
            door.acquire();
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
    }
}
