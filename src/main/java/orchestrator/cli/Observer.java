package orchestrator.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Optional;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.config.LogPaths;
import orchestrator.config.Setting;
import org.jspecify.annotations.Nullable;

/** The settings of a command that only looks at what the daemon left, and so needs no token and no repository. */
record Observer(Configuration configuration, Optional<Libpq> database) {
    /** Reads the settings and starts the log. The address, if any, takes the place of ANALYTICS_DB_URL. */
    static Observer start(Logging.Verbosity verbosity, @Nullable String address) {
        var configuration = configuration(Invocation.ofThisProcess());
        var host = configuration.host();
        var database = LogPaths.unlessOff(
                        requireNonNullElse(address, host.settings().get(Setting.ANALYTICS_DB_URL)))
                .map(text -> new Libpq(text, host.environment()));
        new Logging(
                        verbosity,
                        text -> configuration
                                .secrets()
                                .redact(database.map(known -> known.redact(text))
                                        .orElse(text)))
                .toStandardError();
        return new Observer(configuration, database);
    }

    static Configuration configuration(Invocation invocation) {
        var problems = new ArrayList<String>();
        var host = Host.read(invocation.environment(), invocation.checkout(), problems, System.err::println);
        BadSettings.throwIfAny(problems);
        return Configuration.read(host, new ArrayList<>());
    }

    /** The driver words a refused connection vaguely, and keeps the reason in the cause. */
    static String cause(Exception e) {
        return e.getMessage() + (e.getCause() == null ? "" : " (" + e.getCause() + ")");
    }
}
