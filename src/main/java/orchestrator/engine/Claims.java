package orchestrator.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import orchestrator.process.FileLock;
import orchestrator.process.Unavailable;
import orchestrator.text.Digest;

/** The right to write to an issue, held against other threads and other daemons on this host. */
public record Claims(Path worktreesDir, long repositoryId) {
    private static final String HOLDER = "holder=" + Digest.random(32) + "\n";

    /** Someone else has the issue. */
    public static final class Taken extends Unavailable {
        Taken(int issue) {
            super("#" + issue + " is claimed by another pass");
        }
    }

    /** Runs the work under the issue's claim. Never waits for it. */
    public <T> T holding(int issue, Supplier<T> work) {
        var file = worktreesDir
                .resolve(".issue-writer-claims")
                .resolve("repo-" + repositoryId + "-issue-" + issue + ".lock");
        var lock = FileLock.tryExclusive(file).orElseThrow(() -> new Taken(issue));
        try (lock) {
            note(file, HOLDER);
            try {
                return work.get();
            } finally {
                note(file, HOLDER + "released=" + System.nanoTime() + "\n");
            }
        }
    }

    private static void note(Path file, String lines) {
        try {
            Files.writeString(file, lines);
        } catch (IOException diskFull) {
            // The lock is the claim; the lines only inform other daemons.
        }
    }
}
