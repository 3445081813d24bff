package orchestrator.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import orchestrator.analytics.postgres.Libpq;
import orchestrator.process.Command;
import orchestrator.text.Disk;

/** A real PostgreSQL on loopback, in a temporary folder. */
public final class ThrowawayPostgres implements AutoCloseable {
    private static final String OWNER = "owner";

    public final Path folder = Disk.unchecked(() -> Files.createTempDirectory("postgres-"));
    public final int port = freePort();
    private final Path programs;
    private final String password;

    /** The programs are the folder with initdb and pg_ctl. */
    public ThrowawayPostgres(Path programs, String password) {
        this.programs = programs;
        this.password = password;
        Disk.write(folder.resolve("password"), password);
        if (root()) {
            var lookup = folder.getFileSystem().getUserPrincipalLookupService();
            Disk.unchecked(() -> Files.setOwner(folder, lookup.lookupPrincipalByName("nobody")));
        }
        run(
                "initdb",
                "-U",
                OWNER,
                "--pwfile=password",
                "--auth-local=trust",
                "--auth-host=scram-sha-256",
                "-E",
                "UTF8",
                "--no-sync");
        start();
    }

    /** Where Debian puts the programs, which is on nobody's PATH. */
    public static List<Path> debiansFolders() {
        return Disk.list(Path.of("/usr/lib/postgresql")).stream()
                .map(version -> version.resolve("bin"))
                .toList();
    }

    public static int freePort() {
        return Disk.unchecked(() -> {
            try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            }
        });
    }

    public String url(String database) {
        return url(OWNER, database);
    }

    /** The address of the database for a new role, whose connections can be cut apart from the others'. */
    public String urlForNewRole(String role, String database) {
        execute("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'".formatted(role, password.replace("'", "''")));
        return url(role, database);
    }

    public void cutOff(String role) {
        execute("ALTER ROLE " + role + " NOLOGIN");
        dropConnections(role);
    }

    public void letIn(String role) {
        execute("ALTER ROLE " + role + " LOGIN");
    }

    public void dropConnections(String role) {
        execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + role + "'");
    }

    /** As after a crash: nothing is told, and the server recovers from its log. */
    public void restart() {
        stop();
        start();
    }

    @Override
    public synchronized void close() {
        if (Files.exists(folder)) {
            stop();
            Disk.delete(folder);
        }
    }

    private void start() {
        run("pg_ctl", "-l", "log", "-w", "-o", "-F -h 127.0.0.1 -p " + port + " -k " + folder, "start");
    }

    private void stop() {
        run("pg_ctl", "-m", "immediate", "stop");
    }

    private String url(String role, String database) {
        return "postgresql://%s:%s@127.0.0.1:%d/%s"
                .formatted(role, URLEncoder.encode(password, UTF_8).replace("+", "%20"), port, database);
    }

    private void execute(String sql) {
        try (var connection = new Libpq(url("postgres"), Map.of()).connect();
                var statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The server refuses to run as root. */
    private void run(String program, String... arguments) {
        var argv = new ArrayList<>(
                root() ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups") : List.of());
        argv.addAll(List.of(programs.resolve(program).toString(), "-D", "data"));
        argv.addAll(List.of(arguments));
        var result = new Command(
                        argv, folder, Map.of("PATH", System.getenv("PATH"), "LC_ALL", "C.UTF-8"), Duration.ofMinutes(2))
                .run();
        if (!result.ok()) {
            throw new IllegalStateException(program + " failed: " + result.errors());
        }
    }

    private static boolean root() {
        return System.getProperty("user.name").equals("root");
    }
}
