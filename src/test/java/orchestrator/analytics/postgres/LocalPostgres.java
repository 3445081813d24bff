package orchestrator.analytics.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import orchestrator.process.Command;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.world.Needs;

/** A real PostgreSQL in a temporary folder, started for the first test that asks and stopped with the JVM. */
public final class LocalPostgres {
    public static final String PASSWORD = "p@ss w/rd's";
    private static LocalPostgres running;

    public final Path folder = Disk.unchecked(() -> Files.createTempDirectory("postgres-"));
    public final int port = freePort();
    private final Path programs;

    private LocalPostgres(Path programs) {
        this.programs = programs;
        Disk.write(folder.resolve("password"), PASSWORD);
        if (root()) {
            var lookup = folder.getFileSystem().getUserPrincipalLookupService();
            Disk.unchecked(() -> Files.setOwner(folder, lookup.lookupPrincipalByName("nobody")));
        }
        run(
                "initdb",
                "-D",
                "data",
                "-U",
                "owner",
                "--pwfile=password",
                "--auth-local=trust",
                "--auth-host=scram-sha-256",
                "-E",
                "UTF8",
                "--no-sync");
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", "-h 127.0.0.1 -p " + port + " -k " + folder, "start");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop");
            Disk.delete(folder);
        }));
    }

    public static synchronized LocalPostgres get() {
        if (running == null) {
            var versions = Disk.list(Path.of("/usr/lib/postgresql")).stream().map(version -> version.resolve("bin"));
            running = new LocalPostgres(
                    Needs.program("initdb", versions.toArray(Path[]::new)).getParent());
        }
        return running;
    }

    private static int freePort() {
        return Disk.unchecked(() -> {
            try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            }
        });
    }

    public long pid() throws IOException {
        return Long.parseLong(
                Files.readAllLines(folder.resolve("data/postmaster.pid")).get(0));
    }

    /** The URL of a new, empty database. */
    public String newDatabase() throws SQLException {
        var name = "db" + Digest.random(8);
        query(url("postgres"), "CREATE DATABASE " + name);
        return url(name);
    }

    /** The rows that a statement gives, each with its cells joined by |. */
    public static List<String> query(String url, String sql) throws SQLException {
        try (var connection = new Libpq(url, Map.of()).connect();
                var statement = connection.createStatement()) {
            var rows = new ArrayList<String>();
            var found = statement.execute(sql) ? statement.getResultSet() : null;
            while (found != null && found.next()) {
                var row = new StringJoiner("|");
                for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
                    row.add(found.getString(i));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }

    private String url(String database) {
        return "postgresql://owner:" + URLEncoder.encode(PASSWORD, UTF_8).replace("+", "%20") + "@127.0.0.1:" + port
                + "/" + database;
    }

    /** The server refuses to run as root. */
    private void run(String program, String... arguments) {
        var argv = new ArrayList<>(
                root() ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups") : List.of());
        argv.add(programs.resolve(program).toString());
        argv.addAll(List.of(arguments));
        var result = new Command(
                        argv, folder, Map.of("PATH", System.getenv("PATH"), "LC_ALL", "C.UTF-8"), Duration.ofMinutes(2))
                .run();
        assertThat(result.ok()).as(result.errors()).isTrue();
    }

    private static boolean root() {
        return System.getProperty("user.name").equals("root");
    }
}
