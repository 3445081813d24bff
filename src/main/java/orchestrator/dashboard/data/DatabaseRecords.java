package orchestrator.dashboard.data;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import orchestrator.analytics.RecordColumn;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.text.Json;

/** Follows the table that syncs fill, from any number of hosts. It only reads. */
public final class DatabaseRecords extends RecordStore {
    private static final Duration RECOUNT_PAUSE = Duration.ofMinutes(1);
    private static final List<RecordColumn> COLUMNS = List.of(RecordColumn.values());
    private static final String SELECT = COLUMNS.stream()
            .map(RecordColumn::field)
            .collect(joining(
                    ", ",
                    "SELECT id, to_char(ts AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS'), extras, ",
                    " FROM analytics_events "));
    private static final int FIRST_COLUMN = 4;

    private final Libpq database;
    private final Clock clock;
    private long lastId;
    private long rows;
    private Instant recountAt = Instant.MIN;

    public DatabaseRecords(Libpq database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    @Override
    public String source() {
        return "PostgreSQL at " + database;
    }

    @Override
    void catchUp() throws SQLException {
        try (var connection = connect()) {
            boolean exists = number(connection, "SELECT count(to_regclass('analytics_events'))") > 0;
            if (!exists || changedBehindUs(connection)) {
                facts.clear();
                lastId = 0;
                rows = 0;
            }
            if (exists) {
                readNew(connection);
            }
        }
    }

    @Override
    List<JsonNode> fetch(List<Fact> wanted) throws SQLException {
        var byId = new HashMap<Long, JsonNode>();
        try (var connection = connect();
                var query = connection.prepareStatement(SELECT + "WHERE id = ANY (?)")) {
            query.setObject(1, wanted.stream().mapToLong(Fact::position).toArray());
            try (var row = query.executeQuery()) {
                while (row.next()) {
                    byId.put(row.getLong(1), record(row));
                }
            }
        }
        return wanted.stream()
                .map(fact -> byId.getOrDefault(fact.position(), MissingNode.getInstance()))
                .toList();
    }

    /** Rows can be deleted, and another program's sync can commit rows below an id that we have passed. */
    private boolean changedBehindUs(Connection connection) throws SQLException {
        if (clock.instant().isBefore(recountAt)) {
            return false;
        }
        recountAt = clock.instant().plus(RECOUNT_PAUSE);
        return number(connection, "SELECT count(*) FROM analytics_events WHERE id <= " + lastId) != rows;
    }

    private void readNew(Connection connection) throws SQLException {
        try (var query = connection.prepareStatement(SELECT + "WHERE id > ? ORDER BY id")) {
            query.setLong(1, lastId);
            query.setFetchSize(5000);
            try (var row = query.executeQuery()) {
                while (row.next()) {
                    lastId = row.getLong(1);
                    rows++;
                    facts.add(lastId, record(row));
                }
            }
        }
    }

    private Connection connect() throws SQLException {
        var connection = database.connect();
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
        connection.setNetworkTimeout(Runnable::run, (int) Duration.ofMinutes(1).toMillis());
        return connection;
    }

    private static long number(Connection connection, String sql) throws SQLException {
        try (var statement = connection.createStatement();
                var row = statement.executeQuery(sql)) {
            row.next();
            return row.getLong(1);
        }
    }

    /** The record as it was in the file. */
    private static JsonNode record(ResultSet row) throws SQLException {
        var extras = row.getString(3);
        var record = extras != null && Json.parse(extras) instanceof ObjectNode more ? more : Json.object();
        record.put("ts", row.getString(2));
        for (int i = 0; i < COLUMNS.size(); i++) {
            var text = row.getString(FIRST_COLUMN + i);
            if (text != null) {
                var field = COLUMNS.get(i).field();
                switch (COLUMNS.get(i).holds()) {
                    case TEXT -> record.put(field, text);
                    case INTEGER, COUNT -> record.put(field, Long.parseLong(text));
                    case NUMBER -> record.put(field, Double.parseDouble(text));
                    case BOOLEAN -> record.put(field, text.startsWith("t"));
                    case JSON -> record.set(field, Json.parse(text));
                }
            }
        }
        return record;
    }
}
