package orchestrator.text;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * A folder that an agent has written to. A link in it could lead anywhere on the host, so nothing here follows one.
 * Only reading is safe while the agent still runs.
 */
public record ForeignFolder(Path root) {
    /** A plain file's bytes; empty when it is anything else, or larger than the limit. */
    public static Optional<byte[]> read(Path file, int limit) {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        // Opened for writing too, which does not block if a named pipe has just taken its place.
        try (var channel =
                Files.newByteChannel(file, StandardOpenOption.READ, StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
            var bytes = ByteBuffer.allocate((int) Math.min(channel.size(), limit + 1L));
            while (bytes.hasRemaining() && channel.read(bytes) > 0) {}
            return Optional.of(bytes.array()).filter(all -> all.length <= limit);
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }

    /** Makes a real folder at the path and at each one above it, in place of whatever else is there. */
    public Path folder(Path relative) {
        var path = Disk.unchecked(() -> Files.createDirectories(root));
        Disk.unlock(path);
        for (var name : relative) {
            var next = path.resolve(name);
            if (!Files.isDirectory(next, NOFOLLOW_LINKS)) {
                Disk.delete(next);
                Disk.unchecked(() -> Files.createDirectory(next));
            }
            Disk.unlock(next);
            path = next;
        }
        return path;
    }

    /** A path with nothing at it, and real folders above it. */
    public Path vacant(Path relative) {
        var path = parentOf(relative).resolve(relative.getFileName());
        Disk.delete(path);
        return path;
    }

    /** Replaces whatever is at the path, in one step where that is a file. */
    public void write(Path relative, String text) {
        var path = parentOf(relative).resolve(relative.getFileName());
        Disk.write(Files.isDirectory(path, NOFOLLOW_LINKS) ? vacant(relative) : path, text);
    }

    /** The real folder that holds the path. */
    public Path parentOf(Path relative) {
        return folder(requireNonNullElse(relative.getParent(), Path.of("")));
    }

    /** Leaves only plain files and folders, so that other programs can be let loose on it. */
    public void dropLinks() {
        if (Files.isDirectory(root, NOFOLLOW_LINKS)) {
            Disk.unlock(root);
            Disk.list(root).forEach(entry -> new ForeignFolder(entry).dropLinks());
        } else if (!Files.isRegularFile(root, NOFOLLOW_LINKS)) {
            Disk.delete(root);
        }
    }
}
