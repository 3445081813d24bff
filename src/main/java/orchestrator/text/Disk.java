package orchestrator.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** File operations that must survive a crash, or that the JDK lacks. */
public final class Disk {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");

    private Disk() {}

    /** Work on files, which may fail. */
    public interface Work<T> {
        T call() throws IOException;
    }

    public static <T> T unchecked(Work<T> work) {
        try {
            return work.call();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void close(Closeable open) {
        unchecked(() -> {
            open.close();
            return open;
        });
    }

    /** The file's text; empty when there is no such file. */
    public static Optional<String> read(Path file) {
        return Files.isRegularFile(file)
                ? Optional.of(new String(unchecked(() -> Files.readAllBytes(file)), UTF_8))
                : Optional.empty();
    }

    /** Replaces the file in one step, so that a reader sees the old text or the new and never half. */
    public static void write(Path file, String text) {
        write(file, text.getBytes(UTF_8));
    }

    public static void write(Path file, byte[] bytes) {
        var draft = file.resolveSibling("." + Digest.random(16) + ".tmp");
        unchecked(() -> {
            Files.createDirectories(requireNonNull(file.getParent()));
            try {
                return Files.move(Files.write(draft, bytes), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        });
    }

    /** Removes a file or a whole folder, without following links. Already gone is success. */
    public static void delete(Path path) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            unlock(path);
            list(path).forEach(Disk::delete);
        }
        unchecked(() -> Files.deleteIfExists(path));
    }

    /** Makes a folder that only its owner can enter. */
    public static void privateFolder(Path folder) {
        unchecked(() -> Files.setPosixFilePermissions(Files.createDirectories(folder), OWNER_ONLY));
    }

    /** Gives us back our rights to a folder. Go, for one, makes its caches read-only. */
    static void unlock(Path folder) {
        if (!(Files.isReadable(folder) && Files.isWritable(folder) && Files.isExecutable(folder))) {
            try {
                Files.setPosixFilePermissions(folder, OWNER_ONLY);
            } catch (IOException notOurs) {
                // What is done with the folder next says so, if it matters.
            }
        }
    }

    /** The folder's entries by name; none when there is no such folder. */
    public static List<Path> list(Path folder) {
        return !Files.isDirectory(folder)
                ? List.of()
                : unchecked(() -> {
                    try (var entries = Files.list(folder)) {
                        return entries.sorted().toList();
                    }
                });
    }

    /** A text file inside the jar. */
    public static String resource(String name) {
        return unchecked(() -> {
            try (var in = requireNonNull(Disk.class.getResourceAsStream("/" + name), name)) {
                return new String(in.readAllBytes(), UTF_8);
            }
        });
    }
}
