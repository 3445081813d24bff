package orchestrator.demo.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import orchestrator.config.BadSettings;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.ThrowawayPostgres;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Command;
import orchestrator.process.Signals;
import orchestrator.process.Threads;
import orchestrator.text.Digest;

/** Daemons that share no file, only the local GitHub and a PostgreSQL of their own. */
final class Hosts implements AutoCloseable {
    static final int COUNT = 4;

    /** One machine. Its name is also its role in the database. */
    final class Host {
        final String name;
        private final Path folder;
        private final Map<String, String> settings;
        private volatile DaemonProcess process;

        private Host(String name, Map<String, String> settings) {
            this.name = name;
            this.settings = settings;
            folder = rig.deployment.folderOfHost(name);
            process = new DaemonProcess(rig.main, folder, settings);
        }

        DaemonProcess process() {
            return process;
        }

        void startAgain() {
            process = new DaemonProcess(rig.main, folder, settings);
        }
    }

    final ThrowawayPostgres postgres;
    final List<Host> all = new CopyOnWriteArrayList<>();
    private final Rig rig;

    Hosts(Rig rig) {
        this.rig = rig;
        var programs = Command.find("initdb", System.getenv())
                .map(Path::getParent)
                .or(() -> ThrowawayPostgres.debiansFolders().stream()
                        .filter(folder -> Files.exists(folder.resolve("initdb")))
                        .findFirst())
                .orElseThrow(() -> new BadSettings(
                        List.of("This benchmark starts a PostgreSQL of its own. Install it, or put initdb on PATH")));
        postgres = new ThrowawayPostgres(programs, Digest.random(24));
        Signals.onShutdown(this::close);
    }

    /** Starts the four, with these settings unless the user has given others. */
    void startFleet(List<LocalRepository> repositories, Map<String, String> defaults) {
        for (int n = 1; n <= COUNT; n++) {
            var settings = new HashMap<>(defaults);
            settings.put("CLUSTER_DB_URL", postgres.urlForNewRole("host" + n, "postgres"));
            start("host" + n, repositories, settings);
        }
    }

    void start(String name, List<LocalRepository> repositories, Map<String, String> defaults) {
        var settings = new HashMap<>(defaults);
        settings.putAll(rig.deployment.host(name, repositories));
        all.add(new Host(name, settings));
    }

    /** The name of the host on which an agent was started. */
    static String of(ScriptedAgents.Call call) {
        return call.directory().toString().replaceFirst(".*/hosts/([^/]+)/.*", "$1");
    }

    /** The lines of all logs that have this text. */
    List<String> logged(String text) {
        return all.stream()
                .flatMap(host -> host.process
                        .log()
                        .lines()
                        .filter(line -> line.contains(text))
                        .map(line -> host.name + ": " + line))
                .toList();
    }

    /** False when the time ran out. */
    static boolean await(Duration patience, BooleanSupplier holds) {
        long began = System.nanoTime();
        while (!holds.getAsBoolean()) {
            if (System.nanoTime() - began > patience.toNanos()) {
                return false;
            }
            Threads.sleep(Duration.ofMillis(200));
        }
        return true;
    }

    @Override
    public synchronized void close() {
        all.forEach(host -> host.process.kill());
        postgres.close();
    }
}
