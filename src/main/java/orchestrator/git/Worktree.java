package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.process.Command;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** A linked worktree of the clone. Only the holder of its issue's claim may use it. */
public final class Worktree {
    private final Clone clone;
    private final Path path;
    private final Optional<String> branch;

    /** How a rebase ended. */
    public sealed interface Rebase {
        record Clean(String commit) implements Rebase {}

        record Conflicted(List<String> files) implements Rebase {}

        record Failed(String reason) implements Rebase {}
    }

    Worktree(Clone clone, Path path, Optional<String> branch) {
        this.clone = clone;
        this.path = path;
        this.branch = branch;
    }

    public Path path() {
        return path;
    }

    /** Whether it is there, registered with the clone, and was checked out to the end. */
    public boolean exists() {
        return registration()
                        .dir()
                        .filter(dir -> Files.exists(dir.resolve("index")))
                        .isPresent()
                && headIfAny().isPresent();
    }

    /** The tip of its local branch, which outlives the folder. */
    public Optional<String> branchTip() {
        return branchRef().flatMap(clone.history()::ref);
    }

    /** Makes the worktree on the commit. Files that a lost registration left in the folder are kept as they are. */
    public void create(String commit) {
        boolean keepFiles = registration().wasCheckedOut();
        branchRef().ifPresent(ref -> clone.setRef(ref, commit));
        registration().write(branchRef().map(ref -> "ref: " + ref).orElse(commit));
        unlock();
        git().run("reset", "--quiet", keepFiles ? "--mixed" : "--hard");
        registration().finish();
    }

    public void remove() {
        registration().remove();
    }

    /** Removes the folder and its local branch. */
    public void removeWithBranch() {
        remove();
        branchRef().ifPresent(clone::deleteRef);
    }

    public String head() {
        return headIfAny().orElseThrow(() -> new GitFailure(path + " has no readable HEAD"));
    }

    public boolean onItsBranch() {
        return headFile().equals(branchRef().map(ref -> "ref: " + ref));
    }

    /** Every path that differs from HEAD or is untracked, and those that the index hides from git status. */
    public List<String> changes() {
        var hidden = Threads.IO.submit(() -> git().run("ls-files", "-v", "-z"));
        var status = git().run(
                        "status",
                        "--porcelain",
                        "-z",
                        "--no-renames",
                        "--untracked-files=normal",
                        "--ignore-submodules=dirty");
        return Stream.concat(
                        entries(status).map(entry -> entry.substring(3)),
                        entries(Threads.await(hidden))
                                .filter(entry -> !entry.startsWith("H ") && !entry.startsWith("M "))
                                .map(entry -> entry.substring(2)))
                .distinct()
                .toList();
    }

    /** Whether a rebase is left half done. */
    public boolean rebasing() {
        return Stream.of("rebase-merge", "rebase-apply")
                .anyMatch(name -> Files.exists(adminDir().resolve(name)));
    }

    public List<String> conflictedFiles() {
        return entries(git().run("ls-files", "--unmerged", "-z"))
                .map(entry -> entry.substring(entry.indexOf('\t') + 1))
                .distinct()
                .toList();
    }

    /** Rebases the branch itself. A conflict is left open, for the developer. */
    public Rebase rebase(String onto) {
        return rebase(git().command("rebase", "--quiet", "--no-fork-point", onto));
    }

    /** Finds out what a rebase of a clean checkout would give, and leaves the checkout and its branch as they were. */
    public Rebase trial(String onto) {
        var head = head();
        Disk.write(trialMark(), head);
        try {
            return rebase(git().command("rebase", "--quiet", "--no-fork-point", onto, head));
        } finally {
            undoTrial();
        }
    }

    /** Puts the checkout back after a trial, also one that a dead process began. */
    public void undoTrial() {
        Disk.read(trialMark()).ifPresent(head -> {
            Disk.delete(adminDir().resolve("rebase-merge"));
            branchRef().ifPresent(ref -> Disk.write(adminDir().resolve("HEAD"), "ref: " + ref + "\n"));
            git().run("reset", "--quiet", "--hard");
            Disk.delete(trialMark());
        });
    }

    private Path trialMark() {
        return adminDir().resolve("orchestrator-trial");
    }

    private Rebase rebase(Command command) {
        var result = command.run();
        if (result.ok()) {
            return new Rebase.Clean(head());
        }
        var files = conflictedFiles();
        return files.isEmpty()
                ? new Rebase.Failed(Text.tail(result.errors().strip(), 1000))
                : new Rebase.Conflicted(files);
    }

    public void abortRebase() {
        if (rebasing() && !git().command("rebase", "--abort").run().ok()) {
            // One that was killed as it began has too little state to be aborted.
            Disk.delete(adminDir().resolve("rebase-merge"));
        }
    }

    /** Puts the checkout and its branch on the commit, and throws away everything uncommitted but ignored files. */
    public void reset(String commit) {
        abortRebase();
        branchRef().ifPresent(ref -> git().run("symbolic-ref", "HEAD", ref));
        git().run("reset", "--quiet", "--hard", commit);
        git().run("clean", "--quiet", "-fd");
    }

    /** Moves HEAD, only if it is still where it was, and keeps whatever is uncommitted. False when it could not. */
    public boolean move(String from, String to) {
        var history = clone.history();
        return history.commit(from).tree().equals(history.commit(to).tree())
                ? git().command("update-ref", "-m", "orchestrator: rewrite", "HEAD", to, from)
                        .run()
                        .ok()
                : head().equals(from)
                        && git().command("reset", "--quiet", "--keep", to).run().ok();
    }

    /** Clears the locks that a killed agent or git left. Nothing else runs here while the claim is held. */
    public void unlock() {
        registration().dir().stream()
                .flatMap(dir -> Disk.list(dir).stream())
                .filter(file -> file.toString().endsWith(".lock"))
                .forEach(Disk::delete);
        branchRef().ifPresent(clone::unlock);
    }

    public Git git() {
        return clone.git(adminDir()).in(path).with(Map.of("GIT_WORK_TREE", path.toString()));
    }

    /** The worktree's own folder inside the clone's git directory. */
    public Path adminDir() {
        return registration().dir().orElseThrow(() -> new GitFailure(path + " is no worktree of the clone"));
    }

    private Registration registration() {
        return new Registration(clone.gitDir(), path);
    }

    private Optional<String> branchRef() {
        return branch.map(name -> "refs/heads/" + name);
    }

    private Optional<String> headFile() {
        return registration()
                .dir()
                .flatMap(dir -> Disk.read(dir.resolve("HEAD")))
                .map(String::strip);
    }

    private Optional<String> headIfAny() {
        return headFile()
                .flatMap(head -> head.startsWith("ref: ")
                        ? clone.history().ref(head.substring(5))
                        : Optional.of(head).filter(clone.history()::has));
    }

    private static Stream<String> entries(String output) {
        return Arrays.stream(output.split("\0")).filter(entry -> !entry.isEmpty());
    }
}
