package orchestrator.analytics.postgres;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import orchestrator.demo.ThrowawayPostgres;
import orchestrator.text.Digest;
import orchestrator.world.Needs;

/** A real PostgreSQL in a temporary folder, started for the first test that asks and stopped with the JVM. */
public final class LocalPostgres {
    public static final String PASSWORD = "p@ss w/rd's";
    private static LocalPostgres running;

    public final ThrowawayPostgres server;

    private LocalPostgres(Path programs) {
        server = new ThrowawayPostgres(programs, PASSWORD);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    }

    public static synchronized LocalPostgres get() {
        if (running == null) {
            running = new LocalPostgres(
                    Needs.program("initdb", ThrowawayPostgres.debiansFolders().toArray(Path[]::new))
                            .getParent());
        }
        return running;
    }

    public long pid() throws IOException {
        return Long.parseLong(
                Files.readAllLines(server.folder.resolve("data/postmaster.pid")).get(0));
    }

    /** The URL of a new, empty database. */
    public String newDatabase() throws SQLException {
        var name = "db" + Digest.random(8);
        query(server.url("postgres"), "CREATE DATABASE " + name);
        return server.url(name);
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
}
