package orchestrator.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import orchestrator.analytics.Overview;
import orchestrator.analytics.Sinks;
import orchestrator.analytics.postgres.LocalPostgres;
import orchestrator.cli.Wiring;
import orchestrator.config.Configuration;
import orchestrator.daemon.Daemon;
import orchestrator.demo.ThrowawayPostgres;
import orchestrator.process.Threads;
import orchestrator.text.Digest;
import orchestrator.world.AgentRun;
import orchestrator.world.World;

/** Hosts that share a world's GitHub and a new database, and no file. */
final class TestFleet implements AutoCloseable {
    /** One host. Its name is also its role in the database. */
    final class Host {
        final String name;
        final Map<String, String> env;
        private Daemon daemon;
        private Sinks sinks;
        private Supplier<Overview> reader;

        private Host(String name) {
            this.name = name;
            env = new HashMap<>(w.deployment.host(name, List.of(w.repo)));
            env.put("CLUSTER_DB_URL", postgres.urlForNewRole(name, database.replaceFirst(".*/", "")));
            env.putAll(Map.of("CLUSTER_TAKEOVER_SECONDS", "10", "WATCH_INTERVAL", "1"));
        }

        Wiring wiring() {
            return new Wiring(Map.copyOf(env), Optional.empty(), Clock.systemUTC(), warning -> {});
        }

        Configuration configuration() {
            return wiring().configuration();
        }

        Host poll() {
            Threads.IO.execute(start()::poll);
            return this;
        }

        void tick() {
            start().once();
            stop();
        }

        void stop() {
            if (daemon != null) {
                daemon.stop();
                sinks.close();
            }
        }

        Overview overview() {
            if (reader == null) {
                reader = Company.observer(configuration(), Clock.systemUTC());
            }
            return reader.get();
        }

        List<AgentRun> runs() {
            return w.runs.stream()
                    .filter(run -> run.call().directory().startsWith(w.deployment.folderOfHost(name)))
                    .toList();
        }

        private Daemon start() {
            var wiring = wiring();
            sinks = new Sinks(wiring.configuration(), Clock.systemUTC());
            daemon = wiring.daemon(sinks);
            return daemon;
        }
    }

    final ThrowawayPostgres postgres = LocalPostgres.get().server;
    final String database;
    final World w = new World();
    private final List<Host> hosts = new ArrayList<>();

    TestFleet() throws SQLException {
        database = LocalPostgres.get().newDatabase();
    }

    Host host() {
        var host = new Host("host" + Digest.random(8));
        hosts.add(host);
        return host;
    }

    List<String> sql(String statement) {
        try {
            return LocalPostgres.query(database, statement);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** As if the time had passed after which the host loses its issues. */
    void expire(Host host) {
        sql("UPDATE fleet_daemons SET alive_until = now(), owns_until = now() WHERE name = '" + host.name + "'");
    }

    /** For what neither a request nor an event announces. */
    void await(String what, BooleanSupplier holds) {
        var deadline = Instant.now().plusSeconds(120);
        while (!holds.getAsBoolean()) {
            assertThat(Instant.now())
                    .withFailMessage(() -> "still not: " + what + "\n" + w)
                    .isBefore(deadline);
            Threads.sleep(Duration.ofMillis(50));
        }
    }

    @Override
    public void close() {
        hosts.forEach(Host::stop);
        w.close();
    }
}
