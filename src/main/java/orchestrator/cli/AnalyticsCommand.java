package orchestrator.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import orchestrator.analytics.Retention;
import orchestrator.analytics.postgres.AnalyticsSync;
import orchestrator.config.LogPaths;
import orchestrator.config.Setting;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** What an operator does to the event files, by hand or from cron. Neither needs a token or a repository. */
@CommandLine.Command(name = "analytics", description = "Work on the analytics and trajectory files.")
final class AnalyticsCommand {
    private static final Logger LOG = LoggerFactory.getLogger(AnalyticsCommand.class);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    @CommandLine.ParentCommand
    @SuppressWarnings("NullAway.Init") // picocli sets it
    Main main;

    @CommandLine.Command(name = "sync", description = "Copy the analytics file into PostgreSQL.")
    int sync(
            @CommandLine.Option(
                            names = "--log-path",
                            paramLabel = "FILE",
                            description = "In place of ANALYTICS_LOG_PATH.")
                    @Nullable
                    String logPath,
            @CommandLine.Option(names = "--db-url", paramLabel = "URL", description = "In place of ANALYTICS_DB_URL.")
                    @Nullable
                    String dbUrl) {
        long began = System.nanoTime();
        var observer = Observer.start(main.verbosity, dbUrl);
        var host = observer.configuration().host();
        var file = logPath == null
                ? LogPaths.of(host).analytics()
                : LogPaths.unlessOff(logPath).map(host::path);
        var counts = AnalyticsSync.Counts.NONE;
        if (observer.database().isEmpty()) {
            LOG.warn("Nothing to do: set ANALYTICS_DB_URL, or give --db-url");
        } else if (file.filter(Files::exists).isEmpty()) {
            LOG.warn(
                    "Nothing to do: {}",
                    file.map(path -> path + " does not exist").orElse("ANALYTICS_LOG_PATH is off"));
        } else {
            try {
                counts = AnalyticsSync.run(file.get(), observer.database().get());
            } catch (IOException | UncheckedIOException | SQLException e) {
                LOG.error(
                        "Nothing was copied from {} to {}: {}",
                        file.get(),
                        observer.database().get(),
                        Observer.cause(e));
                return 1;
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%s analytics_sync: inserted=%d duplicate=%d malformed=%d total_lines=%d duration_s=%.3f%n",
                TIME.format(Instant.now()),
                counts.inserted(),
                counts.duplicate(),
                counts.malformed(),
                counts.totalLines(),
                (System.nanoTime() - began) / 1e9);
        return 0;
    }

    @CommandLine.Command(
            name = "prune",
            description = "Drop trajectories older than TRAJECTORY_RETENTION_DAYS. The daemon may be running.")
    int prune() {
        var host = Observer.start(main.verbosity, "off").configuration().host();
        var file = LogPaths.of(host).trajectories();
        if (file.isEmpty()) {
            LOG.warn("Nothing to do: TRAJECTORY_LOG_PATH is not set");
        }
        try {
            long removed = file.map(path -> new Retention(path, host.settings().get(Setting.TRAJECTORY_RETENTION_DAYS))
                            .prune(Instant.now()))
                    .orElse(0L);
            System.out.printf(Locale.ROOT, "%s trajectory_prune: removed=%d%n", TIME.format(Instant.now()), removed);
            return 0;
        } catch (UncheckedIOException e) {
            LOG.error("Nothing was pruned: {}", e.getMessage());
            return 1;
        }
    }
}
