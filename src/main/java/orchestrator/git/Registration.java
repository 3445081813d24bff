package orchestrator.git;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import orchestrator.text.Digest;
import orchestrator.text.Disk;

/**
 * The few files that link a worktree to its clone, as gitrepository-layout(5) describes them. We write them ourselves:
 * git worktree add reads the clone's config, trips over siblings being made, and can't adopt a folder that exists.
 */
record Registration(Path gitDir, Path worktree) {
    /** The worktree's folder in the clone, when the links both ways are whole. */
    Optional<Path> dir() {
        return Clone.gitDirOf(worktree)
                .filter(dir -> Files.exists(dir.resolve("commondir")) && Files.exists(dir.resolve("HEAD")))
                .map(dir -> Disk.unchecked(dir::toRealPath))
                .filter(dir -> gitDir.resolve("worktrees").equals(dir.getParent()));
    }

    /** Whether the folder's files are a whole checkout, and perhaps someone's work, rather than half of a new one. */
    boolean wasCheckedOut() {
        return !Files.exists(unfinishedMark())
                && Disk.list(worktree).stream().anyMatch(entry -> !entry.endsWith(".git"));
    }

    void write(String head) {
        if (!wasCheckedOut()) {
            Disk.write(unfinishedMark(), "");
        }
        var dir = dir().orElseGet(() -> {
            forget();
            return gitDir.resolve("worktrees")
                    .resolve(worktree.getFileName() + "-"
                            + Digest.sha256(worktree.toString()).substring(0, 8));
        });
        Disk.unchecked(() -> Files.createDirectories(worktree));
        Disk.write(dir.resolve("commondir"), "../..\n");
        Disk.write(dir.resolve("HEAD"), head + "\n");
        Disk.write(dir.resolve("gitdir"), Disk.unchecked(worktree::toRealPath).resolve(".git") + "\n");
        Disk.write(worktree.resolve(".git"), "gitdir: " + dir + "\n");
    }

    void finish() {
        Disk.delete(unfinishedMark());
    }

    void remove() {
        // Marked first, so that a folder half removed is never taken for someone's edits.
        Disk.write(unfinishedMark(), "");
        dir().ifPresentOrElse(Disk::delete, this::forget);
        Disk.delete(worktree);
        finish();
    }

    /** Drops what the clone still records of an earlier worktree at this path. */
    private void forget() {
        var parent = requireNonNull(worktree.getParent());
        var dotGit = Disk.unchecked(parent::toRealPath)
                .resolve(worktree.getFileName())
                .resolve(".git")
                .toString();
        Disk.list(gitDir.resolve("worktrees")).stream()
                .filter(dir -> String.valueOf(dir.getFileName()).startsWith(String.valueOf(worktree.getFileName())))
                .filter(dir ->
                        Disk.read(dir.resolve("gitdir")).map(String::strip).equals(Optional.of(dotGit)))
                .forEach(Disk::delete);
    }

    private Path unfinishedMark() {
        return worktree.resolveSibling("." + worktree.getFileName() + ".unfinished");
    }
}
