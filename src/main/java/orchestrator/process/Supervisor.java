package orchestrator.process;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs the programs that we don't trust to end, each in a process group of its own, which dies with the daemon. */
public final class Supervisor {
    /** A child's parent-death signal fires when the thread that started it ends, so one thread starts them all. */
    private static final ExecutorService SPAWNER = Executors.newSingleThreadExecutor(Threads.named("spawner"));

    private final Set<Child> running = ConcurrentHashMap.newKeySet();
    private final Permit permit;
    private volatile boolean stopping;

    public Supervisor() {
        this(Permit.ALWAYS);
    }

    /** While the permit is withdrawn, children are stopped as for a shutdown. */
    public Supervisor(Permit permit) {
        this.permit = permit;
    }

    /**
     * Runs the command until it exits, runs out of time, or the watcher says that it should be stopped.
     *
     * @param confined whether the command is bubblewrap, with the program inside it
     */
    public Child.Exit run(Command command, boolean confined, Command.Reader output, BooleanSupplier overdue) {
        var builder = command.builder(
                Stream.concat(Stream.of("setsid"), command.argv().stream()).toList());
        var child = Threads.await(SPAWNER.submit(() -> {
            checkRunning();
            var started = new Child(builder.start(), confined);
            running.add(started);
            if (stopping) {
                // The shutdown came during the start, and may already have killed all that it knew of.
                started.kill();
            }
            return started;
        }));
        try {
            var exit = child.supervise(command, output, () -> stopping || permit.withdrawn() || overdue.getAsBoolean());
            return stopping || (permit.withdrawn() && exit.cause() != Child.Cause.ITSELF) ? exit.interrupted() : exit;
        } finally {
            running.remove(child);
        }
    }

    /** Asks every child to stop, and starts no more. */
    public void stop() {
        stopping = true;
    }

    /** Throws Stopping once shutdown has begun, and Unavailable without the permit. */
    public void checkRunning() {
        if (stopping) {
            throw new Stopping();
        }
        permit.require();
    }

    public void kill() {
        stop();
        running.forEach(Child::kill);
    }
}
