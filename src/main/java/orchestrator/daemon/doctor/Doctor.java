package orchestrator.daemon.doctor;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import orchestrator.config.Configuration;
import orchestrator.config.Network;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.fleet.Company;
import orchestrator.git.Clone;
import orchestrator.github.GitHubRepository;
import orchestrator.github.GitHubServer;
import orchestrator.process.Threads;
import orchestrator.text.Disk;

/** Checks everything that polling needs. The few files that it writes go to a scratch folder. */
public final class Doctor {
    private static final Pattern SETTING_NAME = Pattern.compile("[A-Z_]{4,}(?= |:)");

    private final Configuration configuration;
    private final List<String> problems;
    private final Consumer<Finding> report;

    /** The problems are those that reading the configuration found. While there is one, GitHub is not asked. */
    public Doctor(Configuration configuration, List<String> problems, Consumer<Finding> report) {
        this.configuration = configuration;
        this.problems = problems;
        this.report = report;
    }

    public void examine(Function<Target, GitHubRepository> connect, GitHubServer server) {
        var scratch = Disk.unchecked(() -> Files.createTempDirectory("orchestrator-doctor-"));
        try {
            var elsewhere = configuration.withWorktreesIn(scratch);
            settings();
            proxy();
            new HostChecks(configuration, elsewhere).run(report);
            var logins = new ConcurrentHashMap<String, String>();
            Function<Target, GitHubRepository> noting = target -> {
                var github = connect.apply(target);
                logins.put(target.slug(), github.login());
                return github;
            };
            Threads.map(configuration.targets(), target -> repository(target, elsewhere, noting, server))
                    .forEach(findings -> findings.forEach(report));
            if (Company.isFleet(configuration) && problems.isEmpty()) {
                new FleetChecks(configuration, logins).findings().forEach(report);
            }
            if (!problems.isEmpty()) {
                report.accept(Finding.warn("GitHub", "it was not asked", "mend the settings and run doctor again"));
            }
        } finally {
            Disk.delete(scratch);
        }
    }

    private List<Finding> repository(
            Target target, Configuration elsewhere, Function<Target, GitHubRepository> connect, GitHubServer server) {
        var findings = new ArrayList<Finding>();
        var checks = new RepositoryChecks(target, server.appOf(target.settings()), findings::add);
        checks.values();
        if (problems.isEmpty()) {
            var clone = new Clone(target, elsewhere);
            checks.checkout(clone);
            checks.access(() -> connect.apply(target), clone);
        }
        return findings;
    }

    private void proxy() {
        var network = Network.of(configuration.host().environment());
        configuration.settings().valid(Setting.GITHUB_API_URL).ifPresent(api -> {
            network.proxyFor(api)
                    .ifPresent(proxy -> report.accept(Finding.ok("proxy", "GitHub is reached through " + proxy)));
            if (network.proxyIsForGitAlone(api)) {
                report.accept(Finding.warn(
                        "proxy",
                        "the API cannot use this kind of proxy, and is reached directly",
                        "set HTTPS_PROXY=http://HOST:PORT"));
            }
        });
    }

    private void settings() {
        var host = configuration.host();
        for (var problem : problems) {
            var name = SETTING_NAME.matcher(problem);
            report.accept(
                    name.lookingAt()
                            ? new Finding(
                                    Finding.Grade.FAIL,
                                    name.group(),
                                    problem.substring(name.end() + 1).strip())
                            : new Finding(Finding.Grade.FAIL, "settings", problem));
        }
        if (problems.isEmpty()) {
            report.accept(Finding.ok("settings", "all are valid; the .env file is " + host.dotEnv()));
        }
        var others = host.settings().strangers();
        if (!others.isEmpty()) {
            report.accept(Finding.ok(
                    "settings",
                    "these are no settings, and are only passed on to agents: " + String.join(", ", others)));
        }
    }
}
