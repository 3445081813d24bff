package orchestrator.analytics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import orchestrator.process.FileLock;
import orchestrator.text.Disk;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file of records, one a line. It is opened for each, so that it can be rotated from outside at any time. */
public record LogFile(Path path, Use use) {
    private static final Logger LOG = LoggerFactory.getLogger(LogFile.class);
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(10);
    private static final Duration LOCK_PAUSE = Duration.ofMillis(2);

    /** What the file is for. The audit log is never pruned, so it needs no lock; trajectories hold source code. */
    public enum Use {
        AUDIT,
        ANALYTICS,
        TRAJECTORIES
    }

    /** A record that cannot be written is lost, with a warning. */
    public void append(String lines) {
        // A shutdown must not cost the record of the run that it stopped.
        boolean interrupted = Thread.interrupted();
        try {
            Files.createDirectories(requireNonNull(path.getParent()));
            var lock = use == Use.AUDIT ? Optional.<FileLock>empty() : lock(path);
            try {
                write(lines);
            } finally {
                lock.ifPresent(FileLock::close);
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("A record for {} is lost: {}", path, e.toString());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Keeps appends and the last step of a prune apart. Where it cannot be had, an append goes on and a prune does not. */
    static Optional<FileLock> lock(Path path) {
        long deadline = System.nanoTime() + LOCK_PATIENCE.toNanos();
        try {
            while (Files.isRegularFile(path) && System.nanoTime() - deadline < 0) {
                var lock = FileLock.tryExclusive(beside(path, ".lock"));
                if (lock.isPresent()) {
                    return lock;
                }
                Thread.sleep(LOCK_PAUSE.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (UncheckedIOException e) {
            LOG.debug("{} cannot be locked: {}", path, e.getMessage());
        }
        return Optional.empty();
    }

    /** A file next to the one that the path leads to, so that two names for one file share it. */
    public static Path beside(Path path, String suffix) {
        var real = Disk.unchecked(path::toRealPath);
        return real.resolveSibling(real.getFileName() + suffix);
    }

    private void write(String lines) throws IOException {
        var permissions = PosixFilePermissions.fromString(use == Use.TRAJECTORIES ? "rw-------" : "rw-rw-rw-");
        var bytes = ByteBuffer.wrap(((torn() ? "\n" : "") + lines + "\n").getBytes(UTF_8));
        try (var file = Files.newByteChannel(
                path,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
                PosixFilePermissions.asFileAttribute(permissions))) {
            while (bytes.hasRemaining()) {
                file.write(bytes);
            }
        }
    }

    /** Whether a crash or a full disk left half a line, which must not take the next record with it. */
    private boolean torn() throws IOException {
        if (!Files.isRegularFile(path) || Files.size(path) == 0) {
            return false;
        }
        try (var file = Files.newByteChannel(path)) {
            var last = ByteBuffer.allocate(1);
            return file.position(Math.max(0, file.size() - 1)).read(last) == 1 && last.get(0) != '\n';
        }
    }
}
