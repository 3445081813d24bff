package orchestrator.process;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Native;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import orchestrator.text.Disk;

/** A flock(2) lock. Unlike Java's own it excludes other threads, and the original daemon respects it. */
public final class FileLock implements AutoCloseable {
    private static final int READ_WRITE_CREATE_CLOEXEC = 02 | 0100 | 02000000;
    private static final int SHARED = 1;
    private static final int EXCLUSIVE = 2;
    private static final int NO_WAIT = 4;
    private static final int WOULD_BLOCK = 11;

    private final int descriptor;

    private FileLock(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Empty when someone else holds the file; throws UncheckedIOException when locks cannot work there. */
    public static Optional<FileLock> tryExclusive(Path file) {
        return take(file, EXCLUSIVE);
    }

    public static Optional<FileLock> tryShared(Path file) {
        return take(file, SHARED);
    }

    private static Optional<FileLock> take(Path file, int mode) {
        Disk.unchecked(() -> Files.createDirectories(requireNonNull(file.getParent())));
        int descriptor = Libc.C.open(file.toString(), READ_WRITE_CREATE_CLOEXEC, 0644);
        if (descriptor >= 0 && Libc.C.flock(descriptor, mode | NO_WAIT) == 0) {
            return Optional.of(new FileLock(descriptor));
        }
        int error = Native.getLastError();
        if (descriptor >= 0) {
            Libc.C.close(descriptor);
        }
        if (error == WOULD_BLOCK) {
            return Optional.empty();
        }
        throw new UncheckedIOException(new IOException(file + " cannot be locked (errno " + error + ")"));
    }

    @Override
    public void close() {
        // A child between fork and exec shares the descriptor, so closing alone may not unlock at once.
        Libc.C.flock(descriptor, 8);
        Libc.C.close(descriptor);
    }
}
