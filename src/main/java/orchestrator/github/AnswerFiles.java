package orchestrator.github;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Cached answers on disk, so that a restart costs no quota. A file that is lost or damaged costs one request. */
final class AnswerFiles {
    private static final Logger LOG = LoggerFactory.getLogger(AnswerFiles.class);

    /** What even the smallest file takes on disk. */
    private static final long BLOCK = 4096;

    private record Stored(Path file, long bytes, long usedAt) {}

    private final Path folder;
    private final long maxBytes;

    /** Full at first, so that the first write looks at what earlier runs left. */
    private long writtenSinceTrim;

    AnswerFiles(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
        writtenSinceTrim = maxBytes;
    }

    Optional<CachedAnswer> read(URI uri) {
        var file = file(uri);
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > maxBytes / 8) {
                return Optional.empty();
            }
            Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            return Optional.of(CachedAnswer.unpack(Files.readAllBytes(file)));
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    void write(URI uri, CachedAnswer answer) {
        try {
            makeRoom(answer.packed().length + BLOCK);
            Disk.write(file(uri), answer.packed());
        } catch (UncheckedIOException e) {
            LOG.debug("An answer could not be kept in {}: {}", folder, e.getMessage());
        }
    }

    /** Trims to three quarters of the limit, each time that another quarter has been written. */
    private synchronized void makeRoom(long bytes) {
        writtenSinceTrim += bytes;
        if (writtenSinceTrim <= maxBytes / 4 && Files.isDirectory(folder)) {
            return;
        }
        Disk.privateFolder(folder);
        writtenSinceTrim = bytes;
        long kept = 0;
        for (var stored : Disk.list(folder).stream()
                .map(file -> new Stored(
                        file, file.toFile().length() + BLOCK, file.toFile().lastModified()))
                .sorted(Comparator.comparing(Stored::usedAt).reversed())
                .toList()) {
            kept += stored.bytes;
            if (kept > maxBytes / 4 * 3) {
                Disk.delete(stored.file);
            }
        }
    }

    private Path file(URI uri) {
        return folder.resolve(Digest.sha256(uri.toString()));
    }
}
