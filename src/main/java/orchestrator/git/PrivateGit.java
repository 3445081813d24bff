package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.process.FileLock;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;
import orchestrator.text.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The git directory that a sandbox sees in place of the clone's. It reads the clone's objects and has its own refs,
 * stash, config and hooks. After a run, or after a crash, its new objects and the branch are taken into the
 * clone. We run no git in it, since an agent writes it.
 */
public final class PrivateGit {
    private static final Logger LOG = LoggerFactory.getLogger(PrivateGit.class);
    private static final String HEADS = "refs/heads/";

    /** Where the clone's own objects appear. Git LFS looks for its objects beside them. */
    private static final String BORROWED = "orchestrator/clone/";

    private final Clone clone;
    private final Path worktree;
    private final Path folder;
    private final Path dir;

    /**
     * The record that a sandbox has the directory, kept until all has been taken back.
     *
     * @param branch the full name of the worktree's branch; empty when it has none
     * @param tip where that branch stood, or else HEAD
     */
    record Lent(String adminDir, String branch, String tip) {}

    /**
     * What to mount for a run. Closing it takes the run's work back.
     *
     * @param toRead each place inside, with the path of the host that belongs there
     */
    public record Loan(Path cloneDir, Path privateDir, Path adminDir, Map<Path, Path> toRead, Runnable end)
            implements AutoCloseable {
        @Override
        public void close() {
            end.run();
        }
    }

    PrivateGit(Clone clone, Path worktree) {
        this.clone = clone;
        this.worktree = worktree;
        folder = clone.gitDir()
                .resolve("orchestrator/private")
                .resolve(worktree.getFileName() + "-"
                        + Digest.sha256(worktree.toString()).substring(0, 8));
        dir = folder.resolve("git");
    }

    Loan lend(Worktree checkout, Optional<String> branch) {
        var lock = lock().orElseThrow(() -> new GitFailure(worktree + " is in use by another run"));
        try {
            takeBack();
            var lent = new Lent(
                    checkout.adminDir().toString(),
                    branch.orElse(""),
                    checkout.branchTip().orElseGet(checkout::head));
            furnish(lent);
            var toRead = toRead(checkout.adminDir());
            Disk.write(record(), Json.tree(lent).toString());
            return new Loan(clone.gitDir(), dir, checkout.adminDir(), toRead, () -> {
                try (lock) {
                    takeBack();
                }
            });
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** Takes back what a daemon that died had lent. A run that is still going holds the lock, and is left alone. */
    void recover() {
        if (Files.exists(record())) {
            lock().ifPresent(lock -> {
                try (lock) {
                    takeBack();
                }
            });
        }
    }

    void discard() {
        Disk.delete(folder);
    }

    private void furnish(Lent lent) {
        var own = new ForeignFolder(dir);
        own.dropLinks();
        var history = clone.history();
        var refs = new TreeMap<>(new RefFiles(dir).read());
        refs.entrySet()
                .removeIf(
                        ref -> !(ref.getKey().startsWith(HEADS) || ref.getKey().equals("refs/stash"))
                                || !history.has(ref.getValue()));
        Stream.of("refs/remotes/", "refs/tags/", "refs/orchestrator/")
                .forEach(prefix -> refs.putAll(history.refs(prefix)));
        var target = clone.target();
        clone.remote().trackedBase().ifPresent(base -> refs.put(HEADS + target.baseBranch(), base));
        if (!lent.branch.isEmpty()) {
            refs.put(lent.branch, lent.tip);
        }
        new RefFiles(dir).write(refs);
        own.write(Path.of("HEAD"), lent.tip + "\n");
        Disk.write(
                own.vacant(Path.of("refs/remotes", target.remote(), "HEAD")),
                "ref: refs/remotes/" + target.baseRef() + "\n");
        own.vacant(Path.of("objects"));
        own.folder(Path.of("objects/pack"));
        Disk.write(dir.resolve("objects/info/alternates"), clone.gitDir().resolve(BORROWED + "objects") + "\n");
        Stream.of("info/grafts", "packed-refs.lock", "config.lock", "gc.pid")
                .map(Path::of)
                .forEach(own::vacant);
        for (var name : List.of("info/exclude", "shallow")) {
            var copy = own.vacant(Path.of(name));
            Disk.read(clone.gitDir().resolve(name)).ifPresent(text -> Disk.write(copy, text));
        }
        // Kept from run to run, since setup commands install their hooks by it.
        if (!Files.isRegularFile(dir.resolve("config"))) {
            Disk.write(own.vacant(Path.of("config")), """
                    [core]
                    repositoryformatversion = 0
                    bare = false
                    [gc]
                    auto = 0
                    [maintenance]
                    auto = false
                    [submodule]
                    active = .
                    [remote "%1$s"]
                    url = %2$s
                    fetch = +refs/heads/*:refs/remotes/%1$s/*
                    """.formatted(
                            target.remote(), clone.remote().url()));
        }
    }

    private Map<Path, Path> toRead(Path adminDir) {
        var cloneDir = clone.gitDir();
        var places = new HashMap<Path, Path>();
        Stream.of("objects", "lfs/objects")
                .forEach(name -> places.put(cloneDir.resolve(BORROWED + name), cloneDir.resolve(name)));
        Stream.concat(
                        Stream.of(
                                Disk.unchecked(worktree::toRealPath).resolve(".git"),
                                adminDir.resolve("commondir"),
                                adminDir.resolve("gitdir"),
                                cloneDir.resolve(Submodules.STORES)),
                        new ObjectStore(clone).alternates())
                .forEach(path -> places.put(path, path));
        places.values().removeIf(Files::notExists);
        return places;
    }

    /** Safe to do again from any point. */
    private void takeBack() {
        var found = Disk.read(record()).flatMap(text -> Json.read(Json.parse(text), Lent.class));
        if (found.isEmpty()) {
            return;
        }
        var lent = found.get();
        var adminDir = Path.of(lent.adminDir);
        new ForeignFolder(dir).dropLinks();
        new ForeignFolder(adminDir).dropLinks();
        var objects = new ObjectStore(clone);
        if (!objects.takeFrom(dir)) {
            var aside = folder.resolve("damaged-" + Digest.random(8));
            LOG.warn("{}: git cannot read what the last run committed. Its objects are now in {}", worktree, aside);
            Disk.unchecked(() -> Files.move(dir.resolve("objects"), aside));
        }
        new LfsStore(clone).takeFrom(dir);
        var refs = new RefFiles(dir).read();
        Predicate<String> whole = commit -> commit.equals(lent.tip) || objects.hasAllOf(commit, lent.tip);
        Optional.ofNullable(refs.get(lent.branch))
                .filter(tip -> !tip.equals(lent.tip))
                .filter(whole)
                .ifPresent(tip -> moveBranch(lent, tip));
        if (Files.isDirectory(adminDir)) {
            keepToItsBranch(lent, refs, whole);
        }
        Disk.delete(record());
        Disk.delete(dir.resolve("objects"));
    }

    private void moveBranch(Lent lent, String tip) {
        var now = clone.history().ref(lent.branch).orElse(lent.tip);
        if (now.equals(lent.tip) || clone.history().contains(tip, now)) {
            clone.setRef(lent.branch, tip);
        } else if (!clone.history().contains(now, tip)) {
            var kept = "refs/orchestrator/kept/" + tip;
            clone.setRef(kept, tip);
            LOG.warn("Someone moved {} during a run. What the run committed is kept as {}", lent.branch, kept);
        }
    }

    /** Our own git moves whatever branch HEAD or an open rebase names, so neither may name another of the clone's. */
    private static void keepToItsBranch(Lent lent, Map<String, String> refs, Predicate<String> whole) {
        var admin = new ForeignFolder(Path.of(lent.adminDir));
        var home = lent.branch.isEmpty() ? lent.tip : "ref: " + lent.branch;
        var head = RefFiles.line(admin.root().resolve("HEAD"));
        if (!head.equals(home)) {
            var commit = Optional.ofNullable(head.startsWith("ref: ") ? refs.get(head.substring(5)) : head);
            var sound = commit.filter(whole).orElse(home);
            if (!sound.equals(head)) {
                admin.write(Path.of("HEAD"), sound + "\n");
            }
        }
        for (var name : List.of("rebase-merge/head-name", "rebase-apply/head-name")) {
            var file = admin.root().resolve(name);
            if (Files.exists(file) && !RefFiles.line(file).equals(lent.branch)) {
                admin.write(Path.of(name), "detached HEAD\n");
            }
        }
        // The operator's git would obey it.
        admin.vacant(Path.of("config.worktree"));
    }

    private Optional<FileLock> lock() {
        return FileLock.tryExclusive(folder.resolve("lock"));
    }

    private Path record() {
        return folder.resolve("lent.json");
    }
}
