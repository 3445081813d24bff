package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.process.Command;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectInserter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Git LFS in one worktree. Our git writes pointer files there, which get their content before anything runs. */
public record Lfs(Clone repository, Worktree worktree) {
    public static final String MISSING =
            "This repository uses Git LFS, but `git-lfs` is not on the daemon's PATH. Install it on the daemon's host.";

    private static final Logger LOG = LoggerFactory.getLogger(Lfs.class);
    private static final String ATTRIBUTES = ":(glob)**/.gitattributes";
    private static final Pattern TRACKS = Pattern.compile("(?m)^[^#\\n]*\\sfilter=lfs(\\s|$)");
    private static final int MAX_ATTRIBUTES_BYTES = 1 << 20;
    private static final String USED = "lfs-used";
    private static final String COMPLETE = "lfs-complete";

    private static final Map<String, String> FILTER = Map.of(
            "filter.lfs.process", "git-lfs filter-process",
            "filter.lfs.clean", "git-lfs clean -- %f",
            "filter.lfs.smudge", "git-lfs smudge -- %f",
            "filter.lfs.required", "true",
            "lfs.skipdownloaderrors", "true");

    /**
     * A file that is still its pointer.
     *
     * @param entry its line in the index: mode, blob, stage and path
     */
    private record Pointer(String entry, String object) {
        String path() {
            return entry.substring(entry.indexOf('\t') + 1);
        }
    }

    /** Whether the clone's base branch needs a git-lfs that this host lacks. */
    public static boolean missingFor(Clone repository) {
        return !new LfsStore(repository).installed()
                && repository.remote().trackedBase().stream()
                        .anyMatch(base -> repository.inScratchRepository(
                                git -> git.command("grep", "-qE", "^[^#]*[[:space:]]filter=lfs", base, "--", ATTRIBUTES)
                                        .run()
                                        .ok()));
    }

    /** Gives the LFS files their content. What stands in the way, as Markdown. Starts no process unless the index has changed. */
    public Optional<String> checkOut() {
        if (worktree.note(COMPLETE).equals(Optional.of(worktree.indexStamp()))) {
            return Optional.empty();
        }
        boolean used = worktree.git().entries("ls-files", "-z", "--", ATTRIBUTES).stream()
                .flatMap(path -> read(path, MAX_ATTRIBUTES_BYTES).stream())
                .anyMatch(text -> TRACKS.matcher(new String(text, UTF_8)).find());
        worktree.note(USED, used ? "yes" : "");
        var problem = used ? fill() : Optional.<String>empty();
        if (problem.isEmpty()) {
            worktree.note(COMPLETE, worktree.indexStamp());
        }
        return problem;
    }

    /** Has an agent's git use the filter, whether or not anyone has run git lfs install on this host. */
    public void enableIn(Map<String, String> environment) {
        if (worktree.note(USED).equals(Optional.of("yes"))) {
            var given = environment.getOrDefault("GIT_CONFIG_COUNT", "");
            environment.putAll(Git.asVariables(FILTER, given.matches("\\d{1,4}") ? Integer.parseInt(given) : 0));
        }
    }

    /** Our git with our own filter, so that it takes a file with its content for unchanged. It downloads nothing. */
    Git filtering(Git git) {
        var store = new LfsStore(repository);
        if (Command.find("git-lfs", git.environment()).isEmpty()) {
            return git;
        }
        var settings = new HashMap<>(FILTER);
        settings.putAll(store.settings());
        return git.configured(settings).with(Map.of("GIT_LFS_SKIP_SMUDGE", "1"));
    }

    private Optional<String> fill() {
        var store = new LfsStore(repository);
        if (!store.installed()) {
            return Optional.of(MISSING);
        }
        var pointers = worktree.git().entries("ls-files", "--stage", "-z", "--", ":(attr:filter=lfs)").stream()
                .flatMap(entry -> pointer(entry).stream())
                .toList();
        if (!pointers.stream().map(Pointer::object).allMatch(store::has)) {
            var refusal = store.download(worktree.head());
            if (refusal.filter(said -> !said.contains("[404]")).isPresent()) {
                return Optional.of("Its Git LFS files could not be downloaded.\n\n" + Text.codeBlock(refusal.get()));
            }
            // One object that somebody never uploaded must not stop all work on the repository.
            refusal.ifPresent(said -> LOG.warn("{}: some LFS files stay pointers: {}", worktree.path(), said));
        }
        var ready =
                pointers.stream().filter(pointer -> store.has(pointer.object)).toList();
        if (!ready.isEmpty()) {
            var git = worktree.git().with(Map.of("GIT_LFS_SKIP_SMUDGE", "0"));
            // Entering a file anew makes git forget that it is up to date.
            feed(
                    git.command("update-index", "-z", "--index-info"),
                    ready.stream().map(Pointer::entry));
            feed(
                    git.command("checkout-index", "--force", "--index", "-z", "--stdin"),
                    ready.stream().map(Pointer::path));
        }
        return Optional.empty();
    }

    /** Empty also for a pointer that someone has edited, or that is in conflict. */
    private Optional<Pointer> pointer(String entry) {
        var fields = entry.split("[ \t]", 4);
        try (var ids = new ObjectInserter.Formatter()) {
            return read(fields[3], LfsStore.MAX_POINTER_BYTES)
                    .filter(content -> fields[2].equals("0")
                            && ids.idFor(Constants.OBJ_BLOB, content).name().equals(fields[1]))
                    .flatMap(LfsStore::pointedAt)
                    .map(object -> new Pointer(entry, object));
        }
    }

    private Optional<byte[]> read(String path, int limit) {
        var file = worktree.path().resolve(path);
        return Files.isRegularFile(file, NOFOLLOW_LINKS) && file.toFile().length() <= limit
                ? Optional.of(Disk.unchecked(() -> Files.readAllBytes(file)))
                : Optional.empty();
    }

    private static void feed(Command command, Stream<String> lines) {
        Git.output(command.withInput(
                lines.map(line -> line + "\0").collect(joining()).getBytes(UTF_8)));
    }
}
