package orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Clock;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import orchestrator.analytics.Sinks;
import orchestrator.config.BadSettings;
import orchestrator.config.Encoding;
import orchestrator.config.Setting;
import orchestrator.process.LightJvm;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** The command line. With no command it polls. */
@CommandLine.Command(
        name = "orchestrator",
        description = {
            "Takes GitHub issues to reviewed pull requests with coding agents.",
            "With no command it polls until it is stopped. Settings come from the environment and a .env file."
        })
public final class Main implements Callable<Integer> {
    static final int UNFINISHED = 3;

    private static final int BAD_SETTINGS = 1;
    private static final int CRASH = 70;

    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help and exit.")
    boolean help;

    @CommandLine.Option(names = "--version", versionHelp = true, description = "Show the version and exit.")
    boolean version;

    @CommandLine.Option(names = "--once", description = "Give every issue one step, then exit.")
    boolean once;

    @CommandLine.Option(
            names = "--cleanup-terminal-artifacts",
            description = "Delete the checkouts and branches of finished issues, then exit.")
    boolean cleanup;

    @CommandLine.Option(
            names = "--dry-run",
            description = "With --cleanup-terminal-artifacts: say what would go and why the rest stays.")
    boolean dryRun;

    @CommandLine.Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            scope = CommandLine.ScopeType.INHERIT,
            description = "One of ${COMPLETION-CANDIDATES}. The default is INFO.")
    Logging.Verbosity verbosity = Logging.Verbosity.INFO;

    private final Invocation invocation;
    private final CommandLine.Model.CommandSpec command;

    private Main(Invocation invocation) {
        this.invocation = invocation;
        command = CommandLine.Model.CommandSpec.forAnnotatedObject(this);
    }

    public static void main(String[] arguments) {
        LightJvm.become();
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            try {
                LoggerFactory.getLogger(Main.class).error("Uncaught error in {}", thread.getName(), error);
            } finally {
                Runtime.getRuntime().halt(CRASH);
            }
        });
        // Until a command knows its secrets and its level. Otherwise libraries would log to standard output.
        new Logging(Logging.Verbosity.WARNING, text -> text).toStandardError();
        System.exit(commandLine(Invocation.ofThisProcess())
                .setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true))
                .execute(arguments));
    }

    static CommandLine commandLine(Invocation invocation) {
        var main = new Main(invocation);
        var version = requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)");
        return new CommandLine(main.command.version("orchestrator " + version))
                .addSubcommand(new DemoCommand(invocation))
                .addSubcommand(new InitCommand(invocation))
                .addSubcommand(new DoctorCommand(invocation))
                .addSubcommand(new StatusCommand(invocation))
                .addSubcommand(new LogsCommand(invocation))
                .addSubcommand(DashboardCommand.class)
                .addSubcommand(AnalyticsCommand.class)
                .addSubcommand(BenchCommand.class)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionStrategy(main::execute)
                .setExecutionExceptionHandler((error, command, parsed) -> {
                    if (error instanceof BadSettings) {
                        command.getErr().println(error.getMessage());
                        return BAD_SETTINGS;
                    }
                    LoggerFactory.getLogger(Main.class).error("Uncaught error", error);
                    return CRASH;
                });
    }

    @Override
    public Integer call() {
        if (!once && !cleanup) {
            LightJvm.growSlowly();
        }
        var wiring = invocation.wiring();
        var configuration = wiring.configuration();
        var logging = new Logging(verbosity, configuration.secrets()::redact).toStandardError();
        if (dryRun) {
            wiring.cleanup((origin, event) -> {}).preview(new Terminal(command, configuration.secrets()::redact)::line);
            return 0;
        }
        logging.toFile(configuration.host().logDir());
        var settings = configuration.settings();
        var grace = settings.get(Setting.SHUTDOWN_GRACE_SECONDS);
        if (cleanup) {
            var pass = wiring.cleanup(Sinks.withoutBoard(configuration, Clock.systemUTC()));
            Shutdown.within(grace, () -> pass.stop(settings.windDown()));
            pass.once();
            return 0;
        }
        if (!Encoding.isUtf8()) {
            LoggerFactory.getLogger(Main.class).warn("{}: {}", Encoding.FAULT, Encoding.FIX);
        }
        var daemon = wiring.daemon(new Sinks(configuration, Clock.systemUTC()));
        Shutdown.within(grace, daemon::stop);
        if (once) {
            daemon.once();
        } else {
            daemon.poll();
        }
        return 0;
    }

    private int execute(CommandLine.ParseResult parsed) {
        if (Stream.of(once, cleanup, parsed.hasSubcommand())
                        .filter(chosen -> chosen)
                        .count()
                > 1) {
            throw new CommandLine.ParameterException(
                    command.commandLine(), "Give only one of --once, --cleanup-terminal-artifacts and a command");
        }
        if (dryRun && !cleanup) {
            throw new CommandLine.ParameterException(
                    command.commandLine(), "--dry-run goes with --cleanup-terminal-artifacts only");
        }
        return new CommandLine.RunLast().execute(parsed);
    }
}
