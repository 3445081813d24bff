package orchestrator.analytics.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import orchestrator.analytics.AnalyticsRecord;
import orchestrator.analytics.LogLine;
import orchestrator.analytics.RecordColumn;
import orchestrator.process.Threads;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies the analytics file into PostgreSQL in one transaction. A record that is there already is left alone. */
public final class AnalyticsSync {
    private static final Logger LOG = LoggerFactory.getLogger(AnalyticsSync.class);
    private static final int BATCH_CHARACTERS = 4 << 20;
    private static final int MAX_WARNINGS = 1000;
    private static final List<RecordColumn> COLUMNS = List.of(RecordColumn.values());
    private static final String NAMES = COLUMNS.stream()
            .map(RecordColumn::field)
            .collect(joining(", ", "ts, ", ", extras, source_path, source_line, content_hash"));

    /** What became of the file's lines. Blank ones count only in the total. */
    public record Counts(long inserted, long duplicate, long malformed, long totalLines) {
        public static final Counts NONE = new Counts(0, 0, 0, 0);
    }

    private final Path path;
    private final Connection connection;
    private final StringBuilder batch = new StringBuilder();

    /** The database stores one batch while the next is read. */
    private Future<Long> storing = CompletableFuture.completedFuture(0L);

    private long inserted;
    private int warnings;
    private SyncMark read = SyncMark.START;
    private SyncMark ended = SyncMark.START;

    private AnalyticsSync(Path path, Connection connection) {
        this.path = path;
        this.connection = connection;
    }

    public static Counts run(Path path, Libpq database) throws IOException, SQLException {
        try (var file = FileChannel.open(path);
                var connection = database.connect()) {
            return new AnalyticsSync(path, connection).run(file);
        }
    }

    private Counts run(FileChannel file) throws IOException, SQLException {
        connection.setAutoCommit(false);
        // Two hosts that sync at once would race to create the schema, and could deadlock on shared records.
        execute("SELECT pg_advisory_xact_lock(hashtext('analytics_events'))");
        AnalyticsSchema.createTable(connection);
        execute("CREATE TEMPORARY TABLE incoming ON COMMIT DROP AS SELECT " + NAMES
                + " FROM analytics_events WITH NO DATA");
        var earlier = SyncMark.read(path, file, connection);
        read = earlier;
        ended = earlier;
        LogLine.readAll(file, earlier.bytes(), this::take);
        send();
        awaitStored();
        AnalyticsSchema.createIndexesAndViews(connection);
        boolean news = read.lines() > earlier.lines();
        var reached = news ? ended.sealed(file, connection) : earlier;
        connection.commit();
        if ((news || earlier.equals(SyncMark.START)) && refreshRollup()) {
            reached.save(path);
        }
        return new Counts(inserted, read.records() - inserted, read.malformed(), read.lines());
    }

    private void take(LogLine line) throws SQLException {
        boolean sound = !line.blank() && add(line, read.lines() + 1);
        read = read.after(line, sound);
        ended = line.ended() ? read : ended;
        if (batch.length() > BATCH_CHARACTERS) {
            send();
        }
    }

    /** Adds a row in COPY's text format. */
    private boolean add(LogLine line, long number) {
        AnalyticsRecord record;
        try {
            record = AnalyticsRecord.of(line.json());
        } catch (AnalyticsRecord.Malformed e) {
            if (++warnings <= MAX_WARNINGS) {
                LOG.warn(
                        "Line {} of {} is skipped: {}{}",
                        number,
                        path,
                        e.getMessage(),
                        warnings == MAX_WARNINGS ? ". More are only counted" : "");
            }
            return false;
        }
        var fields = (ObjectNode) record.fields();
        var hash = record.contentHash();
        batch.append(record.at()).append('\t');
        fields.remove("ts");
        for (var column : COLUMNS) {
            var value = fields.remove(column.field());
            cell(value == null || value.isNull() ? null : text(column, value));
        }
        cell(fields.isEmpty() ? null : fields.toString());
        cell(path.toString());
        batch.append(number).append('\t').append(hash).append('\n');
        return true;
    }

    private static String text(RecordColumn column, JsonNode value) {
        return switch (column.holds()) {
            case TEXT, BOOLEAN -> value.asText();
            case INTEGER, COUNT -> Long.toString(value.asLong());
            case NUMBER -> Double.toString(value.asDouble());
            case JSON -> value.toString();
        };
    }

    private void cell(@Nullable String text) {
        batch.append(
                        text == null
                                ? "\\N"
                                : text.replace("\\", "\\\\")
                                        .replace("\t", "\\t")
                                        .replace("\n", "\\n")
                                        .replace("\r", "\\r"))
                .append('\t');
    }

    private void send() throws SQLException {
        var rows = batch.toString().getBytes(UTF_8);
        batch.setLength(0);
        awaitStored();
        storing = Threads.IO.submit(() -> {
            connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("COPY incoming FROM STDIN", new ByteArrayInputStream(rows));
            try (var statement = connection.createStatement()) {
                long added = statement.executeLargeUpdate("INSERT INTO analytics_events (" + NAMES
                        + ") SELECT * FROM incoming ON CONFLICT (content_hash) DO NOTHING");
                statement.execute("TRUNCATE incoming");
                return added;
            }
        });
    }

    private void awaitStored() throws SQLException {
        try {
            inserted += Threads.await(storing);
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof SQLException refused) {
                throw refused;
            }
            throw e;
        }
    }

    private boolean refreshRollup() {
        try {
            execute("SET LOCAL work_mem = '64MB'; REFRESH MATERIALIZED VIEW analytics_daily_rollup");
            connection.commit();
            return true;
        } catch (SQLException e) {
            LOG.warn("The records are stored, but analytics_daily_rollup was not refreshed: {}", e.getMessage());
            return false;
        }
    }

    private void execute(String sql) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
