package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Configuration;
import orchestrator.config.SigningKey;
import orchestrator.config.Target;
import orchestrator.text.Disk;
import org.jspecify.annotations.Nullable;

/**
 * A repository's local clone. Agents can write its config, hooks and attributes, so our git commands never read them:
 * they take the clone's objects and refs, and everything else from a common directory that the daemon owns.
 */
public final class Clone {
    private final Target target;
    private final Path gitDir;
    private final Path worktrees;
    private final OwnDirectories own;
    private final Git bare;
    private final Remote remote;
    private final Optional<SigningKey> signingKey;
    private @Nullable History history;

    public Clone(Target target, Configuration configuration) {
        this.target = target;
        signingKey = SigningKey.of(configuration.host(), target.settings());
        gitDir = commonDir(target.root());
        worktrees = configuration.worktreesDir().resolve(names().directory());
        bare = Git.hardened(Path.of("/"), target, configuration);
        own = new OwnDirectories(configuration.stateDir().resolve("git"), bare);
        remote = new Remote(this, target, bare, configuration.secrets());
    }

    /** The git directory that a working tree's .git is, or points at. */
    static Optional<Path> gitDirOf(Path workTree) {
        var dotGit = workTree.resolve(".git");
        return Files.isDirectory(dotGit)
                ? Optional.of(dotGit)
                : Disk.read(dotGit)
                        .filter(text -> text.startsWith("gitdir: "))
                        .map(text -> workTree.resolve(text.substring(8).strip()).normalize());
    }

    private static Path commonDir(Path root) {
        var dir = gitDirOf(Disk.unchecked(root::toRealPath))
                .orElseThrow(() -> new GitFailure(root + " is no git checkout"));
        return Disk.unchecked(Disk.read(dir.resolve("commondir"))
                .map(text -> dir.resolve(text.strip()))
                .orElse(dir)::toRealPath);
    }

    public Names names() {
        return new Names(target.slug());
    }

    public Remote remote() {
        return remote;
    }

    /** Opened at first use: an idle daemon never needs it. */
    public synchronized History history() {
        if (history == null) {
            history = new History(gitDir);
        }
        return history;
    }

    public Worktree worktree(int issue, String branch) {
        return recovered("issue-" + issue, Optional.of(branch));
    }

    /** The decomposer's worktree, which is on no branch. */
    public Worktree scratchWorktree(int issue) {
        return recovered("decompose-" + issue, Optional.empty());
    }

    public boolean hasWorktree(int issue) {
        return Files.isDirectory(worktrees.resolve("issue-" + issue));
    }

    /** For commands on objects and refs. */
    public Git git() {
        return own.over(gitDir, gitDir, OwnDirectories.Attributes.COMMITTED);
    }

    /** Only for refs that the caller alone writes, since a lock on one can then only be a dead process's. */
    public void setRef(String ref, String commit) {
        if (!history().ref(ref).equals(Optional.of(commit))) {
            unlock(ref);
            git().run("update-ref", "--no-deref", ref, commit);
        }
    }

    public void deleteRef(String ref) {
        history().ref(ref).ifPresent(commit -> {
            unlock(ref);
            OwnDirectories.deleteIfAbandoned(gitDir.resolve("packed-refs.lock"));
            git().run("update-ref", "--no-deref", "-d", ref, commit);
        });
    }

    /** Runs work in an empty repository of our own that sees the clone's objects and nothing else of it. */
    public <T> T inScratchRepository(Function<Git, T> work) {
        return own.inScratch(gitDir, work);
    }

    /** With whatever a run had committed there when its daemon died. */
    private Worktree recovered(String name, Optional<String> branch) {
        new PrivateGit(this, worktrees.resolve(name)).recover();
        return new Worktree(this, worktrees.resolve(name), branch);
    }

    Optional<SigningKey> signingKey() {
        return signingKey;
    }

    Path worktrees() {
        return worktrees;
    }

    Target target() {
        return target;
    }

    Path gitDir() {
        return gitDir;
    }

    OwnDirectories own() {
        return own;
    }

    void unlock(String ref) {
        if (!org.eclipse.jgit.lib.Repository.isValidRefName(ref)) {
            throw new GitFailure(ref + " is no valid ref name");
        }
        Disk.delete(gitDir.resolve(ref + ".lock"));
    }
}
