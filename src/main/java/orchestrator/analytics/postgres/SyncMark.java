package orchestrator.analytics.postgres;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.zip.CRC32C;
import orchestrator.analytics.LogFile;
import orchestrator.analytics.LogLine;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far a sync got, kept beside the file. It counts only while the file still begins with the same bytes and the
 * database still has the same rows; otherwise the whole file is read again, which costs only time.
 */
record SyncMark(long bytes, long checksum, long lines, long records, long malformed, long lastId, String rows) {
    static final SyncMark START = new SyncMark(0, 0, 0, 0, 0, 0, "");

    private static final Logger LOG = LoggerFactory.getLogger(SyncMark.class);
    private static final String SUFFIX = ".synced";

    static SyncMark read(Path path, FileChannel file, Connection connection) throws IOException, SQLException {
        var saved = Optional.of(LogFile.beside(path, SUFFIX))
                .filter(Files::isReadable)
                .flatMap(Disk::read)
                .flatMap(json -> Json.read(Json.parse(json), SyncMark.class))
                .orElse(START);
        boolean holds = saved.bytes <= file.size()
                && checksum(file, saved.bytes) == saved.checksum
                && rows(connection, saved.lastId).equals(saved.rows);
        return holds ? saved : START;
    }

    /** This progress, tied to the file and the database as they are now. */
    SyncMark sealed(FileChannel file, Connection connection) throws IOException, SQLException {
        try (var statement = connection.createStatement();
                var last = statement.executeQuery("SELECT max(id) FROM analytics_events")) {
            last.next();
            long id = last.getLong(1);
            return new SyncMark(bytes, checksum(file, bytes), lines, records, malformed, id, rows(connection, id));
        }
    }

    SyncMark after(LogLine line, boolean sound) {
        return new SyncMark(
                line.end(),
                0,
                lines + 1,
                records + (sound ? 1 : 0),
                malformed + (sound || line.blank() ? 0 : 1),
                0,
                "");
    }

    void save(Path path) {
        try {
            Disk.write(LogFile.beside(path, SUFFIX), Json.tree(this).toString());
        } catch (UncheckedIOException e) {
            LOG.warn(
                    "The next sync will read the whole file, since this one's progress cannot be saved: {}",
                    e.getMessage());
        }
    }

    private static String rows(Connection connection, long lastId) throws SQLException {
        try (var query =
                connection.prepareStatement("SELECT concat((SELECT count(*) FROM analytics_events WHERE id <= ?), ' ',"
                        + " (SELECT content_hash FROM analytics_events WHERE id = ?))")) {
            query.setLong(1, lastId);
            query.setLong(2, lastId);
            try (var found = query.executeQuery()) {
                found.next();
                return found.getString(1);
            }
        }
    }

    private static long checksum(FileChannel file, long bytes) throws IOException {
        var checksum = new CRC32C();
        var chunk = ByteBuffer.allocate(1 << 20);
        for (long at = 0;
                at < bytes && file.read(chunk.clear().limit((int) Math.min(chunk.capacity(), bytes - at)), at) > 0;
                at += chunk.limit()) {
            checksum.update(chunk.flip());
        }
        return checksum.getValue();
    }
}
