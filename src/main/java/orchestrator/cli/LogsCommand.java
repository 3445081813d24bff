package orchestrator.cli;

import java.util.concurrent.Callable;
import orchestrator.analytics.Overview;
import orchestrator.analytics.StepLog;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.daemon.status.StepFollower;
import orchestrator.event.IssueKey;
import picocli.CommandLine;

@CommandLine.Command(name = "logs", description = "Show the latest steps of an issue's agents.")
final class LogsCommand implements Callable<Integer> {
    @CommandLine.Option(
            names = {"-f", "--follow"},
            description = "Go on showing them as they come, until the issue ends.")
    boolean follow;

    @CommandLine.Parameters(paramLabel = "ISSUE", description = "12, owner/name#12, or the issue's address.")
    String name = "";

    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandLine.Model.CommandSpec command;

    private final Invocation invocation;

    LogsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        var configuration = Observer.configuration(invocation);
        var issue = issue(configuration);
        var terminal = new Terminal(command, configuration.secrets()::redact);
        if (!StepLog.of(configuration.stateDir(), issue).exists()) {
            terminal.line("No agent has worked on " + issue + " on this host in the last day.");
        }
        var follower = new StepFollower(configuration, invocation.clock(), issue, terminal::line);
        if (follow) {
            follower.follow();
        } else {
            follower.print();
        }
        return 0;
    }

    /** A bare number means the one repository that there is, or else the one in which that issue is under way. */
    private IssueKey issue(Configuration configuration) {
        var asked = IssueKey.parse(name)
                .orElseThrow(() -> mistake(
                        "ISSUE must be a number such as 12, owner/name#12, or the issue's address, not " + name));
        var served = configuration.targets().stream().map(Target::slug).toList();
        var meant = served.stream()
                .filter(repo -> asked.repo().isEmpty() || repo.equalsIgnoreCase(asked.repo()))
                .map(repo -> new IssueKey(repo, asked.number()))
                .toList();
        var overview = Overview.read(configuration, invocation.clock().instant());
        var known = meant.stream()
                .filter(issue -> meant.size() == 1
                        || overview.card(issue).isPresent()
                        || StepLog.of(configuration.stateDir(), issue).exists())
                .toList();
        if (known.size() == 1) {
            return known.get(0);
        }
        if (served.isEmpty() && !asked.repo().isEmpty()) {
            return asked;
        }
        throw mistake("Name one of the daemon's repositories, as in owner/name#%d. REPOS has: %s"
                .formatted(asked.number(), served.isEmpty() ? "none" : String.join(", ", served)));
    }

    private CommandLine.ParameterException mistake(String message) {
        return new CommandLine.ParameterException(command.commandLine(), message);
    }
}
