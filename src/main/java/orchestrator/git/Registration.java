package orchestrator.git;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.text.Digest;
import orchestrator.text.Disk;

/**
 * The few files that link a worktree to its clone, as gitrepository-layout(5) describes them. We write them ourselves:
 * git worktree add reads the clone's config, trips over siblings being made, and can't adopt a folder that exists.
 */
record Registration(Path gitDir, Path worktree) {
    /** The worktree's folder in the clone, when the link to it is whole and it is no other worktree's. */
    Optional<Path> dir() {
        return Clone.gitDirOf(worktree)
                .filter(dir -> Files.exists(dir.resolve("commondir")) && Files.exists(dir.resolve("HEAD")))
                .map(dir -> Disk.unchecked(dir::toRealPath))
                .filter(dir -> gitDir.resolve("worktrees").equals(dir.getParent()))
                .filter(dir -> linkedFrom(dir).map(this::isOurs).orElse(true));
    }

    /** Links back to a worktree that has moved, which git would otherwise prune, and ends its making. */
    void finish() {
        dir().filter(dir -> linkedFrom(dir).isEmpty()).ifPresent(this::linkBack);
        Disk.delete(unfinishedMark());
    }

    /** The commit that HEAD was last moved to, which outlives a deleted branch. */
    Optional<String> lastHead() {
        return dir().or(() -> recorded().findFirst())
                .flatMap(dir -> Disk.read(dir.resolve("logs/HEAD")))
                .flatMap(log -> log.lines().reduce((earlier, later) -> later))
                .filter(line -> line.length() > 81)
                .map(line -> line.substring(41, 81));
    }

    /** Whether another working tree of the clone is on the branch, or is rebasing it. */
    boolean checkedOutElsewhere(String ref) {
        return checkedOutBeyond(
                gitDir, Stream.concat(dir().stream(), recorded()).toList(), ref);
    }

    /** The same for any working tree but those with these folders in the clone. */
    static boolean checkedOutBeyond(Path gitDir, List<Path> ours, String ref) {
        var linked =
                Disk.list(gitDir.resolve("worktrees")).stream().filter(dir -> !ours.contains(dir) && !abandoned(dir));
        return Stream.concat(Stream.of(gitDir), linked)
                .flatMap(dir -> Stream.of("HEAD", "rebase-merge/head-name", "rebase-apply/head-name")
                        .flatMap(name -> Disk.read(dir.resolve(name)).stream()))
                .anyMatch(head -> head.strip().replaceFirst("^ref: ", "").equals(ref));
    }

    /** Moves the folder out of the way, whole, and gives its new place. */
    Path setAside() {
        var place = worktree.resolveSibling(".set-aside").resolve(worktree.getFileName() + "-" + Digest.random(8));
        return Disk.unchecked(() -> {
            Files.createDirectories(requireNonNull(place.getParent()));
            return Files.move(worktree, place);
        });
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
        linkBack(dir);
        Disk.write(worktree.resolve(".git"), "gitdir: " + dir + "\n");
    }

    void remove() {
        // Marked first, so that a folder half removed is never taken for someone's edits.
        Disk.write(unfinishedMark(), "");
        dir().ifPresentOrElse(Disk::delete, this::forget);
        Disk.delete(worktree);
        finish();
    }

    private void linkBack(Path dir) {
        Disk.write(dir.resolve("gitdir"), Disk.unchecked(worktree::toRealPath).resolve(".git") + "\n");
    }

    /** The .git file that a folder in the clone links back to, if it is there. */
    private static Optional<Path> linkedFrom(Path dir) {
        return Disk.read(dir.resolve("gitdir"))
                .map(text -> dir.resolve(text.strip()))
                .filter(Files::exists);
    }

    /** Its folder was deleted by hand, or never linked. A locked one may only be on a disk that is not mounted. */
    private static boolean abandoned(Path dir) {
        return !Files.exists(dir.resolve("locked"))
                && Disk.read(dir.resolve("gitdir"))
                        .map(dotGit -> Files.notExists(dir.resolve(dotGit.strip())))
                        .orElse(true);
    }

    private boolean isOurs(Path dotGit) {
        var ours = worktree.resolve(".git");
        return Files.exists(ours) && Disk.unchecked(() -> Files.isSameFile(dotGit, ours));
    }

    private void forget() {
        recorded().forEach(Disk::delete);
    }

    /** What the clone still records of an earlier worktree at this path. */
    private Stream<Path> recorded() {
        var parent = requireNonNull(worktree.getParent());
        if (!Files.exists(parent)) {
            return Stream.empty();
        }
        var dotGit = Disk.unchecked(parent::toRealPath)
                .resolve(worktree.getFileName())
                .resolve(".git")
                .toString();
        return Disk.list(gitDir.resolve("worktrees")).stream()
                .filter(dir -> String.valueOf(dir.getFileName()).startsWith(String.valueOf(worktree.getFileName())))
                .filter(dir ->
                        Disk.read(dir.resolve("gitdir")).map(String::strip).equals(Optional.of(dotGit)));
    }

    private Path unfinishedMark() {
        return worktree.resolveSibling("." + worktree.getFileName() + ".unfinished");
    }
}
