package orchestrator.dashboard.data;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.analytics.LogLine;
import orchestrator.analytics.Retention;
import orchestrator.text.Disk;
import org.jspecify.annotations.Nullable;

/** Follows a file as it grows, and starts again when it is pruned or rotated. */
public class FileRecords extends RecordStore {
    private final Path path;

    /** The database keeps one of two identical records, and so must we. */
    private LongSet seen = new LongSet();

    /** Stays open, so that positions hold even if the file is replaced while a page is being made. */
    private @Nullable FileChannel file;

    private String identity = "";
    private @Nullable LogLine last;

    public FileRecords(Path path) {
        this.path = path;
    }

    @Override
    public final String source() {
        return path.toString();
    }

    void take(LogLine line) {
        facts.add(line.start(), line.json());
    }

    void startAgain() {
        facts.clear();
        seen = new LongSet();
        last = null;
    }

    @Override
    final void catchUp() throws IOException {
        var now = Files.exists(path) ? Retention.identity(path) : "";
        var known = last;
        if (!now.equals(identity)
                || (known != null
                        && line(known.start())
                                .filter(line -> line.fingerprint() == known.fingerprint())
                                .isEmpty())) {
            close();
            startAgain();
            file = now.isEmpty() ? null : FileChannel.open(path);
            identity = now;
        }
        if (file != null) {
            LogLine.readAll(file, last == null ? 0 : last.end(), line -> {
                if (line.ended() || line.json().isObject()) {
                    last = line;
                    if (!line.blank() && seen.add(line.fingerprint())) {
                        take(line);
                    }
                }
            });
        }
    }

    @Override
    final List<JsonNode> fetch(List<Fact> wanted) throws IOException {
        var records = new ArrayList<JsonNode>();
        for (var fact : wanted) {
            records.add(line(fact.position()).map(LogLine::json).orElse(MissingNode.getInstance()));
        }
        return records;
    }

    final Optional<LogLine> line(long position) throws IOException {
        return file == null ? Optional.empty() : LogLine.at(file, position);
    }

    final Optional<LogLine> line(long start, long end) throws IOException {
        return file == null ? Optional.empty() : Optional.of(LogLine.between(file, start, end));
    }

    @Override
    public final synchronized void close() {
        var open = file;
        identity = "";
        file = null;
        if (open != null) {
            Disk.close(open);
        }
    }
}
