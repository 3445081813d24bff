package orchestrator.analytics;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import orchestrator.text.Disk;

/** Drops a file's old records. Appends go on meanwhile, from any process, and wait only for the final rename. */
public final class Retention {
    /** A file that has reached its retention has something to drop at every tick, and is too long to copy so often. */
    private static final Duration LEAST_PAUSE = Duration.ofHours(1);

    private final Path path;
    private final int days;
    private final AtomicReference<Instant> due = new AtomicReference<>(Instant.MIN);

    public Retention(Path path, int days) {
        this.path = path;
        this.days = days;
    }

    void pruneIfDue(Instant now) {
        var next = due.get();
        if (!now.isBefore(next) && due.compareAndSet(next, now.plus(LEAST_PAUSE))) {
            prune(now);
        }
    }

    /** How many records went. */
    public long prune(Instant now) {
        if (days <= 0 || !Files.isRegularFile(path)) {
            return 0;
        }
        return Disk.unchecked(() -> {
            var real = path.toRealPath();
            var identity = identity(real);
            try (var file = FileChannel.open(real)) {
                var scan = new Scan(now.minus(Duration.ofDays(days)));
                LogLine.readAll(file, 0, scan::take);
                if (scan.expired > 0) {
                    rewrite(real, identity, file, scan);
                }
                due.set(Collections.max(List.of(
                        now.plus(LEAST_PAUSE),
                        Collections.min(List.of(scan.oldest, now)).plus(Duration.ofDays(days)))));
                return scan.expired;
            }
        });
    }

    /** What tells a file from another that took its name. */
    public static String identity(Path file) throws IOException {
        return String.valueOf(Files.getAttribute(file, "fileKey"));
    }

    private record Range(long start, long end) {}

    /** Finds the stretches of a file that stay. */
    private static final class Scan {
        final Instant cutoff;
        final Deque<Range> kept = new ArrayDeque<>();
        Instant oldest = Instant.MAX;
        long expired;
        long end;

        Scan(Instant cutoff) {
            this.cutoff = cutoff;
        }

        void take(LogLine line) {
            var time = AnalyticsRecord.time(line.json());
            if (time.filter(cutoff::isAfter).isPresent()) {
                expired++;
            } else if (!line.ended()) {
                return;
            } else if (!line.blank()) {
                boolean adjoins = !kept.isEmpty() && kept.getLast().end == line.start();
                kept.add(new Range(adjoins ? kept.removeLast().start : line.start(), line.end()));
                oldest = time.filter(oldest::isAfter).orElse(oldest);
            }
            end = line.end();
        }
    }

    private static void rewrite(Path real, String identity, FileChannel file, Scan scan) throws IOException {
        var draft = Files.createTempFile(real.getParent(), real.getFileName() + ".prune.", ".tmp");
        try (var out = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(real));
            // A prune by root must leave a file that the daemon can still append to.
            Files.setOwner(draft, Files.getOwner(real));
            for (var range : scan.kept) {
                copy(file, range, out);
            }
            out.force(false);
            var lock = LogFile.lock(real)
                    .orElseThrow(() -> new IOException(real + ".lock is held by another process, or cannot be opened"));
            try (lock) {
                if (!identity(real).equals(identity)) {
                    throw new IOException(real + " was replaced while it was being pruned");
                }
                copy(file, new Range(scan.end, file.size()), out);
                Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
            }
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void copy(FileChannel file, Range range, FileChannel out) throws IOException {
        for (long at = range.start; at < range.end; ) {
            long copied = file.transferTo(at, range.end - at, out);
            if (copied == 0) {
                throw new IOException("the file shrank while it was being pruned");
            }
            at += copied;
        }
    }
}
