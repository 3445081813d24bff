package orchestrator.fleet;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.config.BadSettings;
import orchestrator.text.Disk;
import org.jdbi.v3.core.Handle;

/** The tables, and their version. */
final class Schema {
    static final int VERSION = 1;

    private Schema() {}

    /** Empty while the database has no tables of ours. */
    static Optional<Integer> version(Handle handle) {
        boolean there = handle.select("SELECT to_regclass('fleet_schema') IS NOT NULL")
                .mapTo(Boolean.class)
                .one();
        return there
                ? handle.select("SELECT max(version) FROM fleet_schema")
                        .mapTo(Integer.class)
                        .findOne()
                : Optional.empty();
    }

    /** Throws BadSettings for a schema that a later release has made. */
    static void requireKnown(int version) {
        if (version > VERSION) {
            throw new BadSettings(List.of(
                    "CLUSTER_DB_URL names a database whose schema has version %d, and this release knows only %d. Update this host"
                            .formatted(version, VERSION)));
        }
    }

    /** Creates the tables unless all are there, so a role that may only read and write them is enough afterwards. */
    static void prepare(Handle handle) {
        var version = version(handle);
        version.ifPresent(Schema::requireKnown);
        var script = Disk.resource("fleet/schema.sql");
        var tables = Pattern.compile("IF NOT EXISTS (\\w+)")
                .matcher(script)
                .results()
                .map(table -> table.group(1))
                .toList();
        if (handle.select("SELECT bool_or(to_regclass(name) IS NULL) FROM unnest(:names) AS name")
                .bindArray("names", String.class, tables)
                .mapTo(Boolean.class)
                .one()) {
            handle.createScript(script.replaceAll("--.*", "")).executeAsSeparateStatements();
        }
        if (version.isEmpty()) {
            handle.execute("INSERT INTO fleet_schema (version) VALUES (?)", VERSION);
        }
    }
}
