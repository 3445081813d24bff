package orchestrator.git;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import org.eclipse.jgit.lib.ObjectId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a worktree's submodules on the commits that its index names, laid out as git submodule would. That command
 * obeys the clone's config and each submodule's own, so all here runs from scratch repositories. One that can't be
 * fetched is logged and left empty, since many are optional.
 */
public record Submodules(Clone repository, Worktree worktree) {
    private static final Logger LOG = LoggerFactory.getLogger(Submodules.class);
    private static final int MAX_DEPTH = 8;

    /** In the clone's git directory: the objects of every submodule, which all worktrees share. */
    static final String STORES = "orchestrator/submodules";

    private static final String SEEN = "submodules-seen";
    private static final String COMPLETE = "submodules-complete";

    /** In a git directory: where we last put each of its submodules, as lines of a commit and a path. */
    private static final String PLACED = "orchestrator-submodules";

    /** A checkout that may have submodules: the worktree, or a submodule itself. */
    private record Parent(Path folder, Path gitDir, String url, Predicate<String> mayUseToken, int depth) {}

    /** An entry of .gitmodules. */
    private record Listed(String name, String url, boolean skipped) {}

    /** Follows a move of the checkout. Starts no process unless the index has changed. */
    public void follow() {
        updateUnless(SEEN);
    }

    /** The same, and tries again those that could not be fetched. */
    public void checkOut() {
        updateUnless(COMPLETE);
    }

    /** The path of a submodule that holds an edit, a new file or a commit that was made there. */
    Optional<String> unsaved() {
        return unsaved(Disk.unchecked(worktree.path()::toRealPath), worktree.adminDir(), 0);
    }

    private Optional<String> unsaved(Path parent, Path parentsGitDir, int depth) {
        return in(parent, parentsGitDir, git -> git.entries("ls-files", "--stage", "-z")).stream()
                .filter(entry -> entry.startsWith("160000 "))
                .map(entry -> entry.substring(entry.indexOf('\t') + 1))
                .filter(path -> holdsWork(within(parent, path), depth))
                .findFirst();
    }

    private boolean holdsWork(Path folder, int depth) {
        if (Disk.list(folder).isEmpty()) {
            return false;
        }
        var gitDir = gitDirOf(folder).orElse(folder);
        var head = RefFiles.line(gitDir.resolve("HEAD"));
        if (!ObjectId.isId(head)
                || depth == MAX_DEPTH
                || Disk.read(gitDir.resolve("logs/HEAD")).orElse("").contains("\tcommit")) {
            return true;
        }
        var changes = in(
                folder,
                gitDir,
                git -> git.run("diff", "--name-only", "--ignore-submodules=dirty", head, "--")
                        + git.run("ls-files", "--others", "--exclude-standard"));
        return !changes.isEmpty() || unsaved(folder, gitDir, depth + 1).isPresent();
    }

    private void updateUnless(String note) {
        var gitDir = worktree.adminDir();
        if (!mayHaveAny(worktree.path(), gitDir)) {
            return;
        }
        var index = worktree.indexStamp();
        if (!worktree.note(note).equals(Optional.of(index))) {
            var root = Disk.unchecked(worktree.path()::toRealPath);
            boolean complete =
                    update(new Parent(root, gitDir, repository.remote().url(), namedByTheBase()::contains, 0));
            worktree.note(SEEN, index);
            worktree.note(COMPLETE, complete ? index : "");
        }
    }

    private static boolean mayHaveAny(Path folder, Path gitDir) {
        return Files.exists(folder.resolve(".gitmodules")) || Files.exists(gitDir.resolve(PLACED));
    }

    /** An agent could name any repository that the token can read, so only what people have merged gets it. */
    private Set<String> namedByTheBase() {
        return repository.remote().trackedBase().stream()
                .flatMap(base -> listed(repository.git(), base).values().stream())
                .map(Listed::url)
                .collect(Collectors.toSet());
    }

    private boolean update(Parent parent) {
        var placed = new TreeMap<String, String>();
        Disk.read(parent.gitDir.resolve(PLACED)).stream()
                .flatMap(String::lines)
                .filter(line -> line.matches("[0-9a-f]{40} .+"))
                .forEach(line -> placed.put(line.substring(41), line.substring(0, 40)));
        // Mode, object, stage and path.
        var index = in(parent.folder, parent.gitDir, git -> git.entries("ls-files", "--stage", "-z")).stream()
                .map(entry -> entry.split("[ \t]", 4))
                .toList();
        var listed = in(parent.folder, parent.gitDir, git -> listed(git, ""));
        var gone = new HashSet<>(placed.keySet());
        boolean complete = true;
        for (var entry :
                index.stream().filter(entry -> entry[0].equals("160000")).toList()) {
            var path = entry[3];
            var module = listed.get(path);
            gone.remove(path);
            if (module != null && !module.skipped && entry[2].equals("0")) {
                complete &= attempt(parent, path, () -> place(parent, path, module, entry[1], placed));
            }
        }
        for (var path : gone) {
            var commit = requireNonNull(placed.remove(path));
            boolean filesTookItsPlace = index.stream().anyMatch(entry -> entry[3].startsWith(path + "/"));
            attempt(parent, path, () -> clear(parent, path, commit, filesTookItsPlace));
        }
        Disk.write(
                parent.gitDir.resolve(PLACED),
                placed.entrySet().stream()
                        .map(entry -> entry.getValue() + " " + entry.getKey() + "\n")
                        .collect(joining()));
        return complete;
    }

    private static boolean attempt(Parent parent, String path, BooleanSupplier work) {
        try {
            return work.getAsBoolean();
        } catch (GitFailure | UncheckedIOException | InvalidPathException e) {
            LOG.warn("{}: the submodule {} is left as it is: {}", parent.folder, path, e.getMessage());
            return false;
        }
    }

    private boolean place(Parent parent, String path, Listed module, String commit, Map<String, String> placed) {
        var folder = within(parent.folder, path);
        var url = SubmoduleUrl.of(module.url, parent.url, repository.remote().server())
                .orElseThrow(() -> new GitFailure("its address is not that of a server"));
        var existing = gitDirOf(folder);
        var gitDir = existing.orElseGet(() -> within(parent.gitDir, "modules/" + module.name));
        var head = existing.flatMap(dir -> Disk.read(dir.resolve("HEAD"))).map(String::strip);
        boolean mayUseToken = parent.mayUseToken.test(module.url);
        if (!head.equals(Optional.of(commit))) {
            if (head.isPresent() && !head.get().equals(placed.get(path))) {
                // Someone has moved it on purpose.
                return true;
            }
            link(gitDir, fetch(url, commit, mayUseToken));
            if (head.isPresent()) {
                in(folder, gitDir, git -> switchFiles(git, head.get(), commit));
            } else {
                create(folder, gitDir, url, commit);
            }
            Disk.write(gitDir.resolve("HEAD"), commit + "\n");
            if (head.isEmpty()) {
                Disk.write(folder.resolve(".git"), "gitdir: " + gitDir + "\n");
            }
        }
        placed.put(path, commit);
        return !mayHaveAny(folder, gitDir)
                || parent.depth == MAX_DEPTH
                || update(new Parent(folder, gitDir, url, nested -> mayUseToken, parent.depth + 1));
    }

    private void create(Path folder, Path gitDir, String url, String commit) {
        Disk.unchecked(() -> Files.createDirectories(folder));
        Disk.unchecked(() -> Files.createDirectories(gitDir.resolve("refs")));
        Disk.write(
                gitDir.resolve("config"),
                "[core]\nrepositoryformatversion = 0\n[remote \"origin\"]\nurl = \"%s\"\nfetch = +refs/heads/*:refs/remotes/origin/*\n"
                        .formatted(url));
        in(folder, gitDir, git -> git.run("read-tree", "--reset", "-u", commit));
    }

    /** Git leaves the files of a submodule that a commit removed, and they would read as uncommitted work. */
    private boolean clear(Parent parent, String path, String commit, boolean keepFiles) {
        var folder = within(parent.folder, path);
        gitDirOf(folder)
                .filter(gitDir -> Disk.read(gitDir.resolve("HEAD")).equals(Optional.of(commit + "\n")))
                .ifPresent(gitDir -> {
                    if (!keepFiles) {
                        in(
                                folder,
                                gitDir,
                                git -> switchFiles(
                                        git, commit, git.run("mktree").strip()));
                    }
                    Disk.unchecked(() -> Files.deleteIfExists(folder.resolve(".git")));
                });
        return true;
    }

    /** Fails rather than overwrite an edit. */
    private static String switchFiles(Git git, String from, String to) {
        git.command("update-index", "-q", "--ignore-submodules", "--refresh").run();
        return git.run("read-tree", "-m", "-u", from, to);
    }

    /** Brings the commit into a store that all worktrees share, and gives that store's objects. */
    private Path fetch(String url, String commit, boolean mayUseToken) {
        var store =
                repository.gitDir().resolve(STORES).resolve(Digest.sha256(url).substring(0, 16));
        var objects = Disk.unchecked(() -> Files.createDirectories(store.resolve("objects")));
        var fetched = store.resolve("fetched");
        if (!Files.exists(fetched.resolve(commit))) {
            repository.own().inScratch(store, git -> {
                OwnDirectories.offer(
                        git,
                        Disk.list(fetched).stream()
                                .map(file -> String.valueOf(file.getFileName()))
                                .filter(name -> name.matches("[0-9a-f]{40}")));
                var remote = repository.remote();
                String[] fetch = {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", url, commit};
                // Git sends its headers to wherever a redirect points, so only a fetch with no token may follow one.
                boolean done = mayUseToken
                        && url.startsWith(remote.server() + "/")
                        && remote.signed(git, Map.of("http.followRedirects", "false"))
                                .command(fetch)
                                .run()
                                .ok();
                return done ? "" : git.online().run(fetch);
            });
            Disk.write(fetched.resolve(commit), "");
        }
        return objects;
    }

    private static void link(Path gitDir, Path objects) {
        var alternates = gitDir.resolve("objects/info/alternates");
        var known = Disk.read(alternates).orElse("");
        if (known.lines().noneMatch(objects.toString()::equals)) {
            Disk.write(alternates, objects + "\n" + known);
        }
    }

    /** The submodules that a commit lists, by path; with no commit, those that the index lists. */
    private static Map<String, Listed> listed(Git git, String commit) {
        var values = git.settingsIn(commit + ":.gitmodules");
        var listed = new HashMap<String, Listed>();
        values.forEach((key, path) -> {
            if (key.matches("submodule\\..+\\.path")) {
                var section = key.substring(0, key.lastIndexOf('.'));
                listed.put(
                        path,
                        new Listed(
                                section.substring("submodule.".length()),
                                values.getOrDefault(section + ".url", ""),
                                "none".equals(values.get(section + ".update"))));
            }
        });
        return listed;
    }

    /** Git on a checkout's files, index and objects. */
    private <T> T in(Path folder, Path gitDir, Function<Git, T> work) {
        Disk.delete(gitDir.resolve("index.lock"));
        return repository
                .own()
                .inScratch(
                        gitDir.equals(worktree.adminDir()) ? repository.gitDir() : gitDir,
                        git -> work.apply(git.workingIn(folder)
                                .with(Map.of(
                                        "GIT_INDEX_FILE",
                                        gitDir.resolve("index").toString()))));
    }

    /** A submodule's git directory, which must be one of this worktree's: only those are rid of links after a run. */
    private Optional<Path> gitDirOf(Path folder) {
        var found = Clone.gitDirOf(folder).filter(Files::isDirectory).map(dir -> Disk.unchecked(dir::toRealPath));
        if (found.filter(dir -> !dir.startsWith(worktree.adminDir())).isPresent()) {
            throw new GitFailure("its git directory is outside the worktree's");
        }
        return found;
    }

    /** Names and paths come from the repository, so none may lead out of its folder, by dots or by a link. */
    private static Path within(Path folder, String relative) {
        var path = folder.resolve(relative).normalize();
        boolean inside = path.startsWith(folder)
                && !path.equals(folder)
                && !List.of(relative.split("/", -1)).contains("..");
        if (!inside
                || Stream.iterate(path, step -> !step.equals(folder), Path::getParent)
                        .anyMatch(Files::isSymbolicLink)) {
            throw new GitFailure(relative + " leads out of " + folder);
        }
        return path;
    }
}
