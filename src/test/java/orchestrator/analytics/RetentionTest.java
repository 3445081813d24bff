package orchestrator.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.stream.IntStream;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionTest {
    private static final Instant NOW = Instant.parse("2026-09-11T00:00:00Z");
    private static final String OLD = "{\"ts\": \"2026-08-31T23:59:59+00:00\"}\n";
    private static final String EDGE = "{\"ts\": \"2026-09-01T00:00:00\"}\r\n";

    @TempDir
    Path folder;

    @Test
    void onlyOldRecordsAndBlankLinesGo() throws IOException {
        var file = folder.resolve("log");
        var unreadable = "junk\n{\"ts\": 5}\n" + "x".repeat(LogLine.MAX_BYTES + 70_000) + "\n";
        Files.writeString(file, OLD + EDGE + " \n" + unreadable + "{\"ts\": \"2026-09-01 01:00:00+02:00\"}\n{\"half");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        var link = Files.createSymbolicLink(folder.resolve("link"), file);

        assertThat(new Retention(link, 0).prune(NOW)).isZero();
        assertThat(new Retention(link, 10).prune(NOW)).isEqualTo(2);

        assertThat(Files.readString(file).equals(EDGE + unreadable + "{\"half")).isTrue();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
        assertThat(Disk.list(folder)).containsExactly(link, file, folder.resolve("log.lock"));
        var identity = Retention.identity(file);
        assertThat(new Retention(link, 10).prune(NOW)).isZero();
        assertThat(Retention.identity(file)).isEqualTo(identity);
    }

    @Test
    void theDaemonRewritesAtMostOnceAnHour() throws IOException {
        var file = Files.writeString(folder.resolve("log"), OLD + EDGE);
        var retention = new Retention(file, 10);

        retention.pruneIfDue(NOW);
        retention.pruneIfDue(NOW.plusSeconds(60));
        assertThat(file).hasContent(EDGE);

        retention.pruneIfDue(NOW.plusSeconds(3600));
        assertThat(file).isEmptyFile();
    }

    /** The two share nothing but the file and its flock, as two processes would. */
    @Test
    void noAppendIsLostToAPrune() throws IOException {
        var file = new LogFile(folder.resolve("log"), LogFile.Use.TRAJECTORIES);
        var fresh = IntStream.range(0, 500)
                .mapToObj(i -> "{\"ts\": \"2026-09-10\", \"n\": " + i + "}")
                .toList();
        var appending = Threads.IO.submit(() -> fresh.forEach(line -> file.append(OLD + line)));

        while (!appending.isDone()) {
            new Retention(file.path(), 10).prune(NOW);
        }
        new Retention(file.path(), 10).prune(NOW);

        assertThat(Files.readAllLines(file.path())).isEqualTo(fresh);
    }
}
