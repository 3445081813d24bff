package orchestrator.git;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The git directories that the daemon owns. Each links to another's objects and has a config of ours, so a command
 * that runs from one reads no config, hook or attribute file that an agent can write.
 */
final class OwnDirectories {
    private static final Logger LOG = LoggerFactory.getLogger(OwnDirectories.class);
    private static final String SCRATCH = "scratch-";

    /** Older than any command of ours can be. A process id would not tell: containers use the same ones again. */
    private static final Duration ABANDONED = Git.TIMEOUT.multipliedBy(4);

    /** Which conversions apply between a working tree and its commits. */
    enum Attributes {
        COMMITTED(""),
        NONE("* -text -ident !eol !working-tree-encoding !filter\n");

        private final String overrides;

        Attributes(String overrides) {
            this.overrides = overrides;
        }
    }

    private final Path folder;
    private final Git bare;
    private final Set<Path> furnished = new HashSet<>();
    private final AtomicBoolean swept = new AtomicBoolean();

    OwnDirectories(Path folder, Git bare) {
        this.folder = folder;
        this.bare = bare;
    }

    /** Git with the clone's objects and refs, and the HEAD and index of one of its working trees. */
    synchronized Git over(Path cloneDir, Path gitDir, Attributes attributes) {
        var dir = folder.resolve(Text.lower(attributes.name()) + "-"
                + Digest.sha256(cloneDir.toString()).substring(0, 16));
        if (!furnished.contains(dir) || !Files.exists(dir.resolve("config"))) {
            Disk.write(dir.resolve("info/attributes"), attributes.overrides);
            furnish(dir, cloneDir, "");
            furnished.add(dir);
        } else {
            link(dir, cloneDir);
        }
        return bare.with(Map.of("GIT_DIR", gitDir.toString(), "GIT_COMMON_DIR", dir.toString()));
    }

    /** Runs work in an empty repository that sees a git directory's objects and nothing else of it. */
    <T> T inScratch(Path gitDir, Function<Git, T> work) {
        if (!swept.getAndSet(true)) {
            Disk.list(folder).stream()
                    .filter(dir -> String.valueOf(dir.getFileName()).startsWith(SCRATCH))
                    .forEach(OwnDirectories::deleteIfAbandoned);
        }
        var dir = folder.resolve(SCRATCH + Digest.random(16));
        try {
            Disk.write(dir.resolve("HEAD"), "ref: refs/heads/none\n");
            furnish(dir, gitDir, "bare = true\n");
            return work.apply(bare.in(dir).with(Map.of("GIT_DIR", dir.toString())));
        } finally {
            Disk.delete(dir);
        }
    }

    /** Gives a scratch repository refs to these commits, so that a fetch asks only for what is new. */
    static void offer(Git scratch, Stream<String> commits) {
        Disk.write(
                scratch.directory().resolve("packed-refs"),
                commits.distinct()
                        .sorted()
                        .map(tip -> tip + " refs/known/" + tip + "\n")
                        .collect(joining()));
    }

    /** Removes a file or folder that is too old to be in use by a live git command. */
    static void deleteIfAbandoned(Path path) {
        long changed = path.toFile().lastModified();
        try {
            if (changed > 0 && Instant.ofEpochMilli(changed).plus(ABANDONED).isBefore(Instant.now())) {
                Disk.delete(path);
            }
        } catch (UncheckedIOException e) {
            LOG.warn("{} could not be removed: {}", path, e.getMessage());
        }
    }

    private static void furnish(Path dir, Path gitDir, String coreSettings) {
        Disk.unchecked(() -> Files.createDirectories(dir.resolve("refs")));
        Disk.unchecked(() -> Files.createDirectories(dir.resolve("info")));
        link(dir, gitDir);
        Disk.write(dir.resolve("config"), Git.CONFIG + "[core]\n" + coreSettings);
    }

    /** Only what is there gets a link: one that leads nowhere trips up tools that walk the folder. */
    private static void link(Path dir, Path gitDir) {
        for (var shared : List.of("objects", "info/exclude", "shallow")) {
            var link = dir.resolve(shared);
            try {
                if (!Files.exists(gitDir.resolve(shared))) {
                    Files.deleteIfExists(link);
                } else if (!Files.isSymbolicLink(link)) {
                    Files.createSymbolicLink(link, gitDir.resolve(shared));
                }
            } catch (FileAlreadyExistsException madeEarlier) {
                // Perhaps by another daemon, and to the same place.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
