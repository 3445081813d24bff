package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.Path;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The clone's objects as a whole: whether any are left out, and how many files hold them. */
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

    private boolean partial() {
        return count(".promisor") > 0;
    }

    private long count(String suffix) {
        return Disk.list(repository.gitDir().resolve("objects/pack")).stream()
                .filter(file -> file.toString().endsWith(suffix))
                .count();
    }
}
