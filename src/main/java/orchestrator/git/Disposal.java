package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.text.Disk;

/** What finished issues leave in a clone, seen with the care that deleting it takes. */
public record Disposal(Clone repository) {
    public boolean sharesCloneWith(Clone other) {
        return repository.gitDir().equals(other.gitDir());
    }

    /** The checkout at the path, if that is a real folder and a worktree of this clone. */
    public Optional<Worktree> checkout(Path path) {
        return Optional.of(path)
                .filter(folder -> Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS))
                .flatMap(folder -> new Registration(repository.gitDir(), folder).dir())
                .map(registered -> new Worktree(repository, path, Optional.empty()));
    }

    public boolean isOn(Worktree checkout, String branch) {
        return new Worktree(repository, checkout.path(), Optional.of(branch)).onItsBranch();
    }

    /** Something that removing the checkout would destroy, or that makes git refuse to. */
    public Optional<String> obstacle(Worktree checkout) {
        if (Files.exists(checkout.adminDir().resolve("locked"))) {
            return Optional.of("is locked");
        }
        return checkout.changes().stream()
                .findFirst()
                .map(path -> "has uncommitted work in " + path)
                .or(() -> files(checkout, "--others", "--directory", "--no-empty-directory")
                        .findFirst()
                        .map(path -> "holds the ignored " + path))
                .or(() -> files(checkout, "--stage")
                        .filter(entry -> entry.startsWith("160000 "))
                        .map(entry -> entry.substring(entry.indexOf('\t') + 1))
                        .filter(path ->
                                !Disk.list(checkout.path().resolve(path)).isEmpty())
                        .findFirst()
                        .map(path -> "holds the submodule " + path));
    }

    /** When the checkout's folder, index or reflog last changed. */
    public Instant touchedAt(Worktree checkout) {
        var reflog = Stream.of(checkout.adminDir().resolve("logs/HEAD")).filter(file -> !Files.notExists(file));
        return Stream.concat(Stream.of(checkout.path(), checkout.adminDir().resolve("index")), reflog)
                .map(path ->
                        Disk.unchecked(() -> Files.getLastModifiedTime(path)).toInstant())
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** Whether any working tree of the clone but these is on the branch, or is rebasing it. */
    public boolean checkedOutBeyond(List<Worktree> these, String branch) {
        return Registration.checkedOutBeyond(
                repository.gitDir(), these.stream().map(Worktree::adminDir).toList(), "refs/heads/" + branch);
    }

    /** Deletes the local branch only if it still stands on the commit. */
    public void deleteBranch(String branch, String commit) {
        repository.git().run("update-ref", "--no-deref", "-d", "refs/heads/" + branch, commit);
    }

    private static Stream<String> files(Worktree checkout, String... options) {
        var arguments = Stream.concat(Stream.of("ls-files", "-z"), Arrays.stream(options));
        return Arrays.stream(
                        checkout.git().run(arguments.toArray(String[]::new)).split("\0"))
                .filter(entry -> !entry.isEmpty());
    }
}
