package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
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

    /** Work that removing the checkout would destroy. Ignored files are build output, unless a setting says otherwise. */
    public Optional<String> obstacle(Worktree checkout) {
        if (Files.exists(checkout.adminDir().resolve("locked"))) {
            return Optional.of("is locked");
        }
        return checkout.changes().stream()
                .findFirst()
                .map(path -> "has uncommitted work in " + path)
                .or(() -> ignoredToKeep(checkout).map(path -> "holds the ignored " + path))
                .or(() -> checkout.submodules().unsaved().map(path -> "has work in the submodule " + path));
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

    /** Takes in what a run had committed when its daemon died, so that it counts as work. */
    public void recover(int issue) {
        repository.worktree(issue, repository.names().branch(issue));
    }

    /** Removes what only the issue's runs used: the decomposer's worktree, and the git directory of its sandbox. */
    public void removeScratch(int issue) {
        checkout(repository.scratchWorktree(issue).path()).ifPresent(Worktree::remove);
        new PrivateGit(
                        repository,
                        repository
                                .worktree(issue, repository.names().branch(issue))
                                .path())
                .discard();
    }

    private Optional<String> ignoredToKeep(Worktree checkout) {
        return repository.target().settings().get(Setting.TERMINAL_ARTIFACT_CLEANUP_KEEP_IGNORED)
                ? checkout.git().entries("ls-files", "-z", "--others", "--directory", "--no-empty-directory").stream()
                        .findFirst()
                : Optional.empty();
    }
}
