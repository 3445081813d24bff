package orchestrator.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import orchestrator.text.Disk;

/** Runs agents and verify commands: each in a process group that dies with the daemon, and under bubblewrap. */
public final class Sandbox {
    /** A child's parent-death signal fires when the thread that started it ends, so one thread starts them all. */
    private static final ExecutorService SPAWNER = Executors.newSingleThreadExecutor(Threads.named("spawner"));

    private final boolean confined;
    private final Supplier<List<Path>> hidden;
    private final Path stateDir;
    private final Set<Child> running = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    public Sandbox(boolean confined, Supplier<List<Path>> hidden, Path stateDir) {
        this.confined = confined;
        this.hidden = hidden;
        this.stateDir = stateDir;
    }

    /** Why nothing can be run here, with the ways out. */
    public Optional<String> problem(Map<String, String> environment) {
        var probe = new Command(wrapped(List.of("true")), Path.of("/"), environment, Duration.ofSeconds(30)).run();
        return probe.ok()
                ? Optional.empty()
                : Optional.of("AGENT_SANDBOX is on, but bubblewrap does not work here ("
                        + probe.errors().strip()
                        + "). Install it (the package is named bubblewrap), or set AGENT_SANDBOX=off");
    }

    /** Runs the command until it exits, runs out of time, or the watcher says that it should be stopped. */
    public Child.Exit run(Command command, Command.Reader output, BooleanSupplier overdue) {
        var builder = command.builder(wrapped(command.argv()));
        var child = Threads.await(SPAWNER.submit(() -> {
            checkRunning();
            var started = new Child(builder.start(), !confined);
            running.add(started);
            if (stopping) {
                // The shutdown came during the start, and may already have killed all that it knew of.
                started.kill();
            }
            return started;
        }));
        try {
            var exit = child.supervise(command, output, () -> stopping || overdue.getAsBoolean());
            return stopping ? exit.interrupted() : exit;
        } finally {
            running.remove(child);
        }
    }

    /** Asks every child to stop, and starts no more. */
    public void stop() {
        stopping = true;
    }

    /** Throws Stopping once shutdown has begun. */
    public void checkRunning() {
        if (stopping) {
            throw new Stopping();
        }
    }

    public void kill() {
        stop();
        running.forEach(Child::kill);
    }

    private List<String> wrapped(List<String> argv) {
        var words = new ArrayList<>(List.of("setsid"));
        if (confined) {
            // bwrap must outlive a SIGTERM to the group, or the program would get no time to clean up.
            words.addAll(List.of("env", "--ignore-signal=TERM", "bwrap", "--dev-bind", "/", "/", "--dev", "/dev"));
            words.addAll(List.of("--unshare-pid", "--proc", "/proc", "--die-with-parent", "--cap-drop", "ALL"));
            words.addAll(masks());
            words.addAll(List.of("env", "--default-signal=TERM"));
        }
        // The shell finds the program, since env would take a path with = in it for a variable.
        words.addAll(List.of("/bin/sh", "-c", "exec \"$0\" \"$@\""));
        words.addAll(argv);
        return words;
    }

    private List<String> masks() {
        var empty = stateDir.resolve("empty");
        if (!Files.exists(empty)) {
            Disk.write(empty, "");
        }
        var words = new ArrayList<String>();
        var folders = new ArrayList<Path>();
        // Masking an absent path would create it on the host.
        var present = hidden.get().stream()
                .filter(Files::exists)
                .map(path -> Disk.unchecked(path::toRealPath))
                .sorted()
                .distinct()
                .toList();
        for (var path : present) {
            if (folders.stream().anyMatch(path::startsWith)) {
                continue;
            }
            if (Files.isDirectory(path)) {
                folders.add(path);
                words.addAll(List.of("--tmpfs", path.toString()));
            } else {
                words.addAll(List.of("--ro-bind", empty.toString(), path.toString()));
            }
        }
        return words;
    }
}
