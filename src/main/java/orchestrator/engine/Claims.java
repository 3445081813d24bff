package orchestrator.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import orchestrator.process.FileLock;
import orchestrator.process.Unavailable;
import orchestrator.text.Digest;

/** The right to write to an issue, held against other threads, other daemons on this host, and other hosts. */
public record Claims(Path worktreesDir, long repositoryId, Peers peers) {
    private static final String HOLDER = "holder=" + Digest.random(32) + "\n";

    /** The issue is not ours to work on just now, and nothing is wrong with it. */
    public static class Taken extends Unavailable {
        public Taken(String why) {
            super(why);
        }
    }

    /** Another host has the issue. {@link Peers.Listener} hears when that has changed, so no retry is needed. */
    public static final class Elsewhere extends Taken {
        private final boolean owned;

        public Elsewhere(int issue, boolean owned) {
            super("#" + issue + " is with another host");
            this.owned = owned;
        }

        /** Whether that host has its sessions and its checkout, and is not just looking at it. */
        public boolean owned() {
            return owned;
        }
    }

    public Claims(Path worktreesDir, long repositoryId) {
        this(worktreesDir, repositoryId, Peers.NONE);
    }

    /** Runs work that is no pass under the issue's claim. Never waits for it. */
    public <T> T holding(int issue, Supplier<T> work) {
        return onThisHost(issue, () -> peers.exclusively(Peers.Purpose.VISIT, issue, work));
    }

    /**
     * The same for a pass.
     *
     * @param lost run in its place when another host owns the issue, and with only this host's checkout to itself
     */
    public <T> T owning(int issue, Supplier<T> pass, Runnable lost) {
        return onThisHost(issue, () -> {
            try {
                return peers.exclusively(Peers.Purpose.PASS, issue, pass);
            } catch (Elsewhere e) {
                if (e.owned) {
                    lost.run();
                }
                throw e;
            }
        });
    }

    private <T> T onThisHost(int issue, Supplier<T> work) {
        var file = worktreesDir
                .resolve(".issue-writer-claims")
                .resolve("repo-" + repositoryId + "-issue-" + issue + ".lock");
        var lock =
                FileLock.tryExclusive(file).orElseThrow(() -> new Taken("#" + issue + " is claimed by another pass"));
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
