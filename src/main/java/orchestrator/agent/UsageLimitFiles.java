package orchestrator.agent;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The usage limits of this host's issues and daemons. One file each, kept over restarts. */
public final class UsageLimitFiles implements UsageLimits {
    private static final Logger LOG = LoggerFactory.getLogger(UsageLimitFiles.class);

    private final Path folder;

    public UsageLimitFiles(Configuration configuration) {
        folder = configuration.stateDir().resolve("limits");
    }

    @Override
    public Optional<UsageLimit> of(Backend cli) {
        return Disk.read(file(cli)).flatMap(text -> Json.read(Json.parse(text), UsageLimit.class));
    }

    @Override
    public synchronized void update(Backend cli, UnaryOperator<Optional<UsageLimit>> change) {
        try {
            change.apply(of(cli))
                    .ifPresentOrElse(
                            limit -> Disk.write(file(cli), CanonicalJson.compact(Json.tree(limit))),
                            () -> Disk.delete(file(cli)));
        } catch (UncheckedIOException e) {
            LOG.warn("The usage limit of {} cannot be recorded in {}: {}", cli, folder, e.getMessage());
        }
    }

    private Path file(Backend cli) {
        return folder.resolve(cli + ".json");
    }
}
