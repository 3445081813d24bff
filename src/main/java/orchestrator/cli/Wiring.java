package orchestrator.cli;

import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import orchestrator.agent.Agents;
import orchestrator.agent.UsageLimitFiles;
import orchestrator.analytics.Prices;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.daemon.Daemon;
import orchestrator.daemon.cleanup.Cleanup;
import orchestrator.engine.Project;
import orchestrator.engine.Services;
import orchestrator.event.Events;
import orchestrator.fleet.Company;
import orchestrator.git.TargetCheck;
import orchestrator.github.GitHubRepository;
import orchestrator.github.GitHubServer;
import orchestrator.metrics.MetricsServer;
import orchestrator.process.Threads;
import orchestrator.sandbox.Sandbox;
import orchestrator.state.PinnedCodec;

/** Checks the settings and builds the daemon's parts from them. */
public final class Wiring {
    private final Configuration configuration;
    private final Prices prices;
    private final Clock clock;
    private final List<Path> alsoHidden;
    private final GitHubServer server;

    /** Throws BadSettings with every problem at once. Nothing has been asked of GitHub by then. */
    public Wiring(Map<String, String> environment, Optional<Path> checkout, Clock clock, Consumer<String> warnings) {
        this(new Invocation(environment, checkout, clock), BadSettings::throwIfAny, warnings, List.of());
    }

    /** Reads as much as it can, and hands over whatever is wrong. */
    Wiring(
            Invocation invocation,
            Consumer<List<String>> whatIsWrong,
            Consumer<String> warnings,
            List<Path> alsoHidden) {
        clock = invocation.clock();
        this.alsoHidden = alsoHidden;
        var problems = new ArrayList<String>();
        var host = Host.read(invocation.environment(), invocation.checkout(), problems, warnings);
        server = new GitHubServer(host, clock);
        var read = Configuration.read(host, problems, server::tokenFor);
        Threads.map(read.targets(), target -> TargetCheck.problem(target, read))
                .forEach(problem -> problem.ifPresent(problems::add));
        prices = new Prices(host, problems);
        whatIsWrong.accept(problems);
        configuration = problems.isEmpty() ? SharedClones.apart(read, warnings) : read;
    }

    public Configuration configuration() {
        return configuration;
    }

    /** Throws BadSettings when agents could not be confined as the settings ask. */
    public Daemon daemon(Events events) {
        try {
            BadSettings.throwIfAny(
                    new Sandbox(configuration, alsoHidden).problem().stream().toList());
        } catch (UncheckedIOException e) {
            throw new BadSettings(List.of("WORKTREES_DIR must be a folder that can be written: " + e.getMessage()));
        }
        cacheOnDisk();
        var company = Company.of(configuration, clock);
        var address = configuration.settings().get(Setting.METRICS_ADDRESS);
        return address.isPresent()
                ? watchedDaemon(company, events, address.get())
                : daemon(company, events, company::leave);
    }

    private Daemon watchedDaemon(Company company, Events events, InetSocketAddress address) {
        try {
            var metrics = new MetricsServer(address, configuration, clock, company::overview);
            return daemon(
                    company,
                    (origin, event) -> {
                        events.emit(origin, event);
                        metrics.emit(origin, event);
                    },
                    () -> {
                        metrics.close();
                        company.leave();
                    });
        } catch (BadSettings e) {
            company.leave();
            throw e;
        }
    }

    private Daemon daemon(Company company, Events events, Runnable afterStop) {
        var services = services(company, events);
        return new Daemon(services, projects(company, services), Stages.workflow(), afterStop);
    }

    /** A cleanup runs no agent, so it needs no bubblewrap. */
    public Cleanup cleanup(Events events) {
        var company = Company.of(configuration, clock);
        var services = services(company, events);
        return new Cleanup(services, projects(company, services));
    }

    /** For the commands that read every issue. */
    void cacheOnDisk() {
        server.cacheIn(configuration.stateDir().resolve("github"));
    }

    GitHubServer server() {
        return server;
    }

    GitHubRepository github(Target target) {
        return server.repository(target, PinnedCodec::isPinned);
    }

    private Function<Target, Project> projects(Company company, Services services) {
        return target -> {
            var github = server.repository(target, PinnedCodec::isPinned, company.writes());
            var project = Project.of(target, github, services, company.peers(target, github));
            project.git().remote().askBeforePushing(company.writes()::beforeWrite);
            project.git().remote().reportPushesTo(project.github()::pushed);
            return project;
        };
    }

    private Services services(Company company, Events events) {
        var sandbox = new Sandbox(configuration, alsoHidden, company.permit());
        return new Services(
                configuration,
                clock,
                sandbox,
                new Agents(configuration, sandbox),
                prices,
                company.spend(),
                company.limits(new UsageLimitFiles(configuration)),
                events);
    }
}
