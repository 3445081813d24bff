package orchestrator.daemon.doctor;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.git.Clone;
import orchestrator.github.GitHubRepository;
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

    public void examine(Function<Target, GitHubRepository> connect) {
        var scratch = Disk.unchecked(() -> Files.createTempDirectory("orchestrator-doctor-"));
        try {
            var elsewhere = configuration.withWorktreesIn(scratch);
            settings();
            new HostChecks(configuration, elsewhere).run(report);
            Threads.map(configuration.targets(), target -> repository(target, elsewhere, connect))
                    .forEach(findings -> findings.forEach(report));
            if (!problems.isEmpty()) {
                report.accept(Finding.warn("GitHub", "it was not asked", "mend the settings and run doctor again"));
            }
        } finally {
            Disk.delete(scratch);
        }
    }

    private List<Finding> repository(
            Target target, Configuration elsewhere, Function<Target, GitHubRepository> connect) {
        var findings = new ArrayList<Finding>();
        var checks = new RepositoryChecks(target, findings::add);
        checks.values();
        if (problems.isEmpty()) {
            var clone = new Clone(target, elsewhere);
            checks.checkout(clone);
            checks.access(() -> connect.apply(target), clone);
        }
        return findings;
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
