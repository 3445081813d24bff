package orchestrator.engine;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Local files that keep an outage or a crash from paying for a run twice. It is a cache: losing it costs a run, never
 * correctness.
 */
public final class Spool {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private final Path folder;
    private final Map<Path, String> unwritten = new ConcurrentHashMap<>();

    /** The things that an issue may have here, one of each. */
    public enum Item {
        /** A finished run that no commit has spent yet. */
        RUN,
        /** A run that is under way, as it would stand if the daemon died now. */
        RUNNING,
        /** A run that ended while its issue was paused, and is only counted. */
        SET_ASIDE,
        /** A run that is to be carried on. */
        CUT_SHORT,
        /** The number of a run that is charged and has not been started. */
        CHARGE,
        /** The waiting comments that have been given a reaction. */
        SEEN,
        /** Effects that are too long for the pinned comment. */
        EFFECTS
    }

    Spool(Path folder) {
        this.folder = folder;
    }

    public void put(int issue, Item item, Object value) {
        var file = file(issue, item);
        var json = CanonicalJson.compact(Json.tree(value));
        try {
            Disk.write(file, json);
            unwritten.remove(file);
        } catch (UncheckedIOException e) {
            LOG.warn("{} cannot be written, so it is kept in memory: {}", file, e.getMessage());
            unwritten.put(file, json);
        }
    }

    public <T> Optional<T> get(int issue, Item item, Class<T> type) {
        var file = file(issue, item);
        return Optional.ofNullable(unwritten.get(file))
                .or(() -> Disk.read(file))
                .flatMap(json -> Json.read(Json.parse(json), type));
    }

    public void discard(int issue, Item item) {
        unwritten.remove(file(issue, item));
        Disk.delete(file(issue, item));
    }

    private Path file(int issue, Item item) {
        return folder.resolve(issue + "." + Text.lower(item.name()) + ".json");
    }
}
