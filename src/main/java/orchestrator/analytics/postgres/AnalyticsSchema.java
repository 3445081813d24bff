package orchestrator.analytics.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;
import orchestrator.text.Disk;

/** Creates what the database lacks. What it has is left alone, so a role that may only insert is enough afterwards. */
final class AnalyticsSchema {
    private static final Pattern NAME = Pattern.compile("CREATE [A-Z ]+ (\\w+)");

    private AnalyticsSchema() {}

    /** What an insert needs. */
    static void createTable(Connection connection) throws SQLException {
        create(connection, "analytics/table.sql");
    }

    /** These are built after the first load, which is several times faster than keeping them up during it. */
    static void createIndexesAndViews(Connection connection) throws SQLException {
        create(connection, "analytics/indexes-and-views.sql");
    }

    private static void create(Connection connection, String script) throws SQLException {
        for (var definition : Disk.resource(script).split(";", -1)) {
            var name = NAME.matcher(definition);
            if (name.find()) {
                try (var lookup = connection.prepareStatement("SELECT 1 WHERE to_regclass(?) IS NULL");
                        var statement = connection.createStatement()) {
                    lookup.setString(1, name.group(1));
                    try (var missing = lookup.executeQuery()) {
                        if (missing.next()) {
                            statement.execute(definition);
                        }
                    }
                }
            }
        }
    }
}
