package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A linked worktree of the clone. Only the holder of its issue's claim may use it. */
public final class Worktree implements Checkout {
    private static final Logger LOG = LoggerFactory.getLogger(Worktree.class);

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

    @Override
    public Path path() {
        return path;
    }

    /** Whether it is there, registered with the clone, and was checked out to the end. */
    @Override
    public boolean exists() {
        return registration()
                        .dir()
                        .filter(dir -> dir.resolve("index").toFile().length() > 0)
                        .isPresent()
                && headIfAny().isPresent();
    }

    /** The tip of its local branch, which outlives the folder. */
    @Override
    public Optional<String> branchTip() {
        return branchRef().flatMap(clone.history()::ref);
    }

    /** Where a worktree that is lost or damaged last stood, if this host still knows. */
    public Optional<String> lastHead() {
        return headIfAny()
                .or(this::branchTip)
                .or(() -> registration().lastHead())
                .filter(clone.history()::has);
    }

    /**
     * Makes the worktree on the commit, or mends it. Files in the folder are kept as uncommitted work if they were
     * checked out from that commit. Others would read as edits that undo newer commits, so they are set aside.
     */
    public void create(String commit) {
        var registration = registration();
        if (Files.isDirectory(path.resolve(".git"))
                || (registration.wasCheckedOut() && !lastHead().equals(Optional.of(commit)))) {
            LOG.warn("{} was no checkout of {}. Its files are now in {}", path, commit, registration.setAside());
        }
        boolean keepFiles = registration.wasCheckedOut();
        if (!keepFiles || headIfAny().isEmpty()) {
            branchRef().ifPresent(ref -> clone.setRef(ref, commit));
            registration.write(branchRef().map(ref -> "ref: " + ref).orElse(commit));
        }
        unlock();
        Disk.delete(adminDir().resolve("index"));
        git().run("reset", "--quiet", keepFiles ? "--mixed" : "--hard");
        if (keepFiles) {
            // Writes only what is missing, and fails for each file that is there.
            git().command("checkout-index", "--all", "--quiet", "--index").run();
        }
        registration.finish();
    }

    public void remove() {
        registration().remove();
        new PrivateGit(clone, path).discard();
    }

    /** Moves the folder out of the way, whole, and gives its new place. */
    Path setAside() {
        return registration().setAside();
    }

    /** Removes the folder, and its local branch unless a person has that checked out. */
    public void removeWithBranch() {
        remove();
        branchRef().filter(ref -> !checkedOutElsewhere()).ifPresent(clone::deleteRef);
    }

    /** Whether a person has its branch checked out too. Moving the branch would then show there as their edits. */
    @Override
    public boolean checkedOutElsewhere() {
        return branchRef().filter(registration()::checkedOutElsewhere).isPresent();
    }

    @Override
    public String head() {
        return headIfAny().orElseThrow(() -> new GitFailure(path + " has no readable HEAD"));
    }

    @Override
    public boolean onItsBranch() {
        return headFile().equals(branchRef().map(ref -> "ref: " + ref));
    }

    /** Puts the branch where a detached HEAD stands, and HEAD back on it. */
    public void attach() {
        branchRef().filter(ref -> !onItsBranch() && !rebasing()).ifPresent(ref -> {
            clone.setRef(ref, head());
            git().run("symbolic-ref", "HEAD", ref);
        });
    }

    /** Every path that differs from HEAD or is untracked, and those that the index hides from git status. */
    @Override
    public List<String> changes() {
        return new Status(clone, this).changes();
    }

    /** Whether a rebase is left half done. */
    @Override
    public boolean rebasing() {
        return Stream.of("rebase-merge", "rebase-apply")
                .anyMatch(name -> Files.exists(adminDir().resolve(name)));
    }

    @Override
    public List<String> conflictedFiles() {
        return Rebasing.conflictedFiles(git());
    }

    /** Rebases the branch itself. A conflict is left open, for the developer. */
    public Rebase rebase(String onto) {
        return rebase(onto, onto);
    }

    /** The same, leaving behind the commits that the upstream has. */
    public Rebase rebase(String onto, String upstream) {
        return Rebasing.run(git(), onto, upstream, this::head);
    }

    /** Finds out what a rebase of HEAD would give. Neither the checkout nor its branch is touched. */
    public Rebase trial(String onto) {
        return trial(onto, onto);
    }

    @Override
    public Rebase trial(String onto, String upstream) {
        return Rebasing.trial(clone, head(), onto, upstream);
    }

    /** Something to know of this checkout, kept only as long as it is. */
    @Override
    public Optional<String> note(String name) {
        return Disk.read(adminDir().resolve("orchestrator-" + name));
    }

    @Override
    public void note(String name, String text) {
        Disk.write(adminDir().resolve("orchestrator-" + name), text);
    }

    public Submodules submodules() {
        return new Submodules(clone, this);
    }

    public Lfs lfs() {
        return new Lfs(clone, this);
    }

    /** Readies the git directory that a sandbox gets in place of the clone's. */
    public PrivateGit.Loan lend() {
        return new PrivateGit(clone, path).lend(this, branchRef());
    }

    /** Changes whenever the index does. */
    String indexStamp() {
        return Disk.unchecked(() -> Files.getLastModifiedTime(adminDir().resolve("index")))
                .toString();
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

    /** Clears away what a killed process or a moved folder left in a worktree that exists. */
    public void mend() {
        unlock();
        registration().finish();
    }

    public Git git() {
        return git(OwnDirectories.Attributes.COMMITTED);
    }

    Git git(OwnDirectories.Attributes attributes) {
        return lfs().filtering(
                        clone.own().over(clone.gitDir(), adminDir(), attributes).workingIn(path));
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
}
