package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The clone's objects as a whole: whether any are left out, how many files hold them, and how a sandbox's come in. */
record ObjectStore(Clone repository) {
    private static final Logger LOG = LoggerFactory.getLogger(ObjectStore.class);

    /** The limits at which git's own gc starts. Loose objects are counted in one of their 256 folders. */
    private static final int MAX_PACKS = 50;

    private static final int MAX_LOOSE_IN_A_FOLDER = 27;

    boolean shallow() {
        return Files.exists(repository.gitDir().resolve("shallow"));
    }

    /** Whether a commit may be here without its history or its files. */
    boolean incomplete() {
        return shallow() || partial();
    }

    /** Git writes a shorter list of shallow commits through the scratch repository's link, but only unlinks an empty one. */
    void deepenedIn(Path scratch) {
        if (!Files.isSymbolicLink(scratch.resolve("shallow"))) {
            Disk.delete(repository.gitDir().resolve("shallow"));
        }
    }

    /**
     * Merges the small packs and loose objects that fetches and rebases leave. It drops no object, reachable or not,
     * so it is safe beside running agents. A partial clone is left alone: its packs say which objects may be missing.
     */
    void compact() {
        var objects = repository.gitDir().resolve("objects");
        if (!partial()
                && (count(".pack") > MAX_PACKS
                        || Disk.list(objects.resolve("17")).size() > MAX_LOOSE_IN_A_FOLDER)) {
            var result = repository.inScratchRepository(
                    git -> git.command("repack", "--quiet", "-d", "-n", "--geometric=2", "--no-write-bitmap-index")
                            .run());
            if (!result.ok()) {
                LOG.warn(
                        "{} could not be repacked: {}",
                        objects,
                        Text.tail(result.errors().strip(), 500));
            }
        }
    }

    /** The object folders of other repositories that the clone borrows from. */
    Stream<Path> alternates() {
        return Disk.read(repository.gitDir().resolve("objects/info/alternates")).stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("/"))
                .map(Path::of);
    }

    /**
     * Copies in the objects of a git directory that holds no links. They go through a pack, so each gets the id of its
     * true content. False when git cannot read them.
     */
    boolean takeFrom(Path gitDir) {
        var foreign = new ForeignFolder(gitDir);
        foreign.vacant(Path.of("objects/info"));
        var objects = gitDir.resolve("objects");
        if (Disk.list(objects).stream().allMatch(folder -> Disk.list(folder).isEmpty())) {
            return true;
        }
        return repository.own().inScratch(gitDir, source -> {
            var listing = source.command("cat-file", "--batch-all-objects", "--unordered", "--batch-check")
                    .run();
            var ids = listing.output()
                    .lines()
                    .filter(line -> !line.endsWith(" missing"))
                    .map(line -> line.substring(0, 40) + "\n")
                    .collect(joining());
            // With these in sight, --local leaves out what the clone has already.
            foreign.write(
                    Path.of("objects/info/alternates"), repository.gitDir().resolve("objects") + "\n");
            var pack = source.directory().resolve("new.pack");
            var packing = source.command("pack-objects", "--quiet", "--local", "--non-empty", "--window=0", "--stdout")
                    .withInput(ids.getBytes(UTF_8))
                    .run(output -> Files.copy(output, pack));
            if (packing.ok() && pack.toFile().length() > 0) {
                repository.inScratchRepository(git -> index(git, pack));
            }
            return listing.ok() && packing.ok();
        });
    }

    /** Whether the clone has a commit with all its files and history, given one that it has so. */
    boolean hasAllOf(String commit, String whole) {
        var known = Stream.concat(Stream.of(whole), repository.remote().trackedBase().stream())
                .filter(repository.history()::has);
        var arguments = Stream.concat(Stream.of("rev-list", "--objects", "--quiet", commit, "--not"), known);
        return repository.history().has(commit)
                && repository.inScratchRepository(git ->
                        git.command(arguments.toArray(String[]::new)).run().ok());
    }

    private static String index(Git git, Path pack) {
        return Disk.unchecked(() -> {
            try (var input = Files.newInputStream(pack)) {
                return Git.output(git.command("index-pack", "--stdin").withInput(input));
            }
        });
    }

    private boolean partial() {
        return count(".promisor") > 0;
    }

    private long count(String suffix) {
        return Disk.list(repository.gitDir().resolve("objects/pack")).stream()
                .filter(file -> file.toString().endsWith(suffix))
                .count();
    }
}
