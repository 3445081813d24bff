package orchestrator.analytics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import orchestrator.event.IssueKey;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/** What an issue's agents are doing, line by line, for whoever watches. It is kept for a day, for its owner's eyes only. */
public record StepLog(Path file) {
    private static final int MAX_BYTES = 1 << 20;
    private static final Duration KEPT = Duration.ofDays(1);

    public enum Kind {
        STAGE,
        STARTED,
        MESSAGE,
        CALL,
        RESULT,
        ENDED,
        FAILED,
        FINISHED
    }

    /**
     * One entry.
     *
     * @param id tells a follower where it had got to
     */
    public record Line(String id, Instant at, Kind kind, String label, String text) {}

    public static StepLog of(Path stateDir, IssueKey issue) {
        return new StepLog(folder(stateDir)
                .resolve(URLEncoder.encode(Text.lower(issue.repo()), UTF_8) + "-" + issue.number() + ".jsonl"));
    }

    public boolean exists() {
        return Files.exists(file);
    }

    /** Oldest first. */
    public List<Line> lines() {
        return Disk.read(file)
                .orElse("")
                .lines()
                .flatMap(line -> Json.read(Json.parse(line), Line.class).stream())
                .toList();
    }

    /** Past its size, the earlier half goes. */
    void add(Line line) {
        Disk.privateFolder(requireNonNull(file.getParent()));
        if (file.toFile().length() > MAX_BYTES) {
            var lines = Disk.read(file).orElse("").lines().toList();
            Disk.write(file, String.join("\n", Lists.last(lines, lines.size() / 2)));
        }
        // The line break comes first, so that half a line left by a full disk spoils no other.
        Disk.unchecked(() -> Files.write(
                file, ("\n" + Json.tree(line)).getBytes(UTF_8), StandardOpenOption.CREATE, StandardOpenOption.APPEND));
    }

    static void sweep(Path stateDir, Instant now) {
        Disk.list(folder(stateDir)).stream()
                .filter(file -> file.toFile().lastModified() < now.minus(KEPT).toEpochMilli())
                .forEach(Disk::delete);
    }

    private static Path folder(Path stateDir) {
        return stateDir.resolve("steps");
    }
}
