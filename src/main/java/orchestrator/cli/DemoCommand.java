package orchestrator.cli;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.analytics.Sinks;
import orchestrator.config.BadSettings;
import orchestrator.config.Host;
import orchestrator.config.Setting;
import orchestrator.dashboard.DashboardServer;
import orchestrator.dashboard.sample.SampleHistory;
import orchestrator.demo.Demo;
import orchestrator.demo.Deployment;
import orchestrator.demo.Story;
import orchestrator.demo.ThreadsPage;
import orchestrator.demo.Trial;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Runs the real daemon against a local GitHub, and leaves nothing behind however it ends. */
@CommandLine.Command(
        name = "demo",
        description = {
            "Watch an issue become a merged pull request, on a local GitHub with scripted agents.",
            "With --repo, your own agent does a task on a throwaway copy of your repository."
        })
final class DemoCommand implements Callable<Integer> {
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** The options of a trial, which come all together or not at all. */
    static final class OwnRepository {
        @CommandLine.Option(
                names = "--repo",
                required = true,
                paramLabel = "PATH",
                description = "A git checkout. It is only read.")
        String path = "";

        @CommandLine.Option(
                names = "--agent",
                required = true,
                paramLabel = "claude|codex",
                description = "The CLI that develops and reviews, with any arguments. Its runs are paid for as usual.")
        String agent = "";

        @CommandLine.Parameters(paramLabel = "TASK", description = "What to do, as you would write it in an issue.")
        String task = "";
    }

    @CommandLine.ArgGroup(exclusive = false)
    @Nullable
    OwnRepository own;

    @CommandLine.Option(
            names = "--dashboard",
            description = "Also serve the dashboard, on the demo and a month of sample history, until Ctrl+C.")
    boolean dashboard;

    @CommandLine.Option(
            names = "--page",
            paramLabel = "FILE",
            description = "Save the issue and its pull request, as people would read them, in an HTML file.")
    @Nullable
    Path page;

    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandLine.Model.CommandSpec command;

    private final Invocation invocation;
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private boolean ended;
    private @Nullable URI served;

    DemoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        Shutdown.within(GRACE, this::end);
        try {
            Consumer<String> out = new Terminal(command, text -> text)::line;
            boolean finished = start(out).play();
            if (served != null) {
                out.accept("The dashboard is still at " + served + ". Press Ctrl+C to end the demo.");
                Thread.currentThread().join();
            }
            return finished ? 0 : Main.UNFINISHED;
        } catch (Stopping | Unavailable e) {
            command.commandLine().getErr().println("The demo stopped: " + e.getMessage());
            return Main.UNFINISHED;
        } finally {
            end();
        }
    }

    /** In one step, so that a Ctrl+C meanwhile finds all that there is to undo. */
    private synchronized Demo start(Consumer<String> out) {
        if (ended) {
            throw new Stopping();
        }
        var deployment = new Deployment(invocation.clock());
        undo.push(deployment::close);
        var demo = own == null ? new Story(deployment, out) : trial(own, deployment, out);
        undo.push(demo::close);
        if (page != null) {
            var file = page.toAbsolutePath();
            undo.push(() -> Disk.write(file, ThreadsPage.of(demo.repository())));
        }
        if (dashboard) {
            deployment.settings.put(
                    Setting.TRAJECTORY_LOG_PATH.name(),
                    deployment.folder.resolve("logs/trajectories.jsonl").toString());
            deployment.settings.put(Setting.TRACK_SKILL_TRIGGERS.name(), "on");
            var users = Host.read(invocation.environment(), invocation.checkout(), new ArrayList<>(), warning -> {})
                    .settings();
            deployment.settings.put(Setting.DASHBOARD_PASSWORD.name(), users.get(Setting.DASHBOARD_PASSWORD));
        }
        var wiring = new Wiring(
                new Invocation(deployment.settings, Optional.empty(), invocation.clock()),
                BadSettings::throwIfAny,
                System.err::println,
                Stream.concat(demo.hidden().stream(), invocation.checkout().map(root -> root.resolve(".env")).stream())
                        .toList());
        var configuration = wiring.configuration();
        var asked = command.root().commandLine().getParseResult();
        var verbosity = asked.matchedOptionValue(
                "--log-level", asked.subcommand().matchedOptionValue("--log-level", Logging.Verbosity.WARNING));
        var logging = new Logging(verbosity, configuration.secrets()::redact).toStandardError();
        if (dashboard) {
            SampleHistory.write(configuration.host(), invocation.clock().instant());
            var server = DashboardServer.start(configuration);
            undo.push(server::close);
            served = server.url();
            out.accept("The dashboard is at " + served);
            out.accept("");
        }
        var sinks = new Sinks(configuration, invocation.clock());
        undo.push(sinks::close);
        var daemon = wiring.daemon((origin, event) -> {
            sinks.emit(origin, event);
            demo.hear(event);
        });
        undo.push(daemon::stop);
        undo.push(logging::silence);
        Threads.IO.execute(daemon::poll);
        return demo;
    }

    private Demo trial(OwnRepository asked, Deployment deployment, Consumer<String> out) {
        try {
            var order = Trial.Order.of(asked.path, asked.agent, asked.task);
            return new Trial(deployment, order, invocation.environment(), out, DemoCommand::answer);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.ParameterException(command.commandLine(), e.getMessage());
        }
    }

    private static Optional<String> answer() {
        return Optional.ofNullable(System.console())
                .map(console -> console.readLine("Your reply (an empty line ends the demo): "));
    }

    private synchronized void end() {
        ended = true;
        try {
            Optional.ofNullable(undo.poll()).ifPresent(Runnable::run);
        } finally {
            if (!undo.isEmpty()) {
                end();
            }
        }
    }
}
