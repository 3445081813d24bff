package orchestrator.cli;

import java.time.Clock;
import java.time.ZoneId;
import java.util.concurrent.Callable;
import orchestrator.analytics.Sinks;
import orchestrator.config.BadSettings;
import orchestrator.config.Host;
import orchestrator.process.Signals;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** The command line. With no command it polls. */
@CommandLine.Command(
        name = "orchestrator",
        description =
                "Takes GitHub issues to reviewed pull requests with coding agents. Settings come from the environment and a .env file.",
        subcommands = {DemoCommand.class, DashboardCommand.class, AnalyticsCommand.class, BenchCommand.class})
public final class Main implements Callable<Integer> {
    private static final int BAD_SETTINGS = 1;
    private static final int CRASH = 70;

    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help and exit.")
    boolean help;

    @CommandLine.Option(names = "--once", description = "Give every issue one step, then exit.")
    boolean once;

    @CommandLine.Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            scope = CommandLine.ScopeType.INHERIT,
            description = "One of ${COMPLETION-CANDIDATES}. The default is INFO.")
    Logging.Verbosity verbosity = Logging.Verbosity.INFO;

    public static void main(String[] arguments) {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            try {
                LoggerFactory.getLogger(Main.class).error("Uncaught error in {}", thread.getName(), error);
            } finally {
                Runtime.getRuntime().halt(CRASH);
            }
        });
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((error, command, parsed) -> {
                    if (error instanceof BadSettings) {
                        command.getErr().println(error.getMessage());
                        return BAD_SETTINGS;
                    }
                    LoggerFactory.getLogger(Main.class).error("Uncaught error", error);
                    return CRASH;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() {
        var wiring = new Wiring(
                System.getenv(), Host.ownCheckout(), Clock.system(ZoneId.systemDefault()), System.err::println);
        var configuration = wiring.configuration();
        new Logging(verbosity, configuration.secrets()::redact)
                .toStandardError()
                .toFile(configuration.host().logDir());
        var daemon = wiring.daemon(new Sinks(configuration, Clock.systemUTC()));
        Signals.onShutdown(daemon::stop);
        if (once) {
            daemon.once();
        } else {
            daemon.poll();
        }
        return 0;
    }
}
