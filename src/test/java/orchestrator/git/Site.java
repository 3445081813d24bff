package orchestrator.git;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.cli.Wiring;
import orchestrator.demo.Deployment;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.process.Command;

/** A repository on the local GitHub and the daemon's view of its clone, with no daemon running. */
final class Site implements AutoCloseable {
    static final String BRANCH = "orchestrator/acme__widgets/issue-1";

    final Deployment deployment = new Deployment(Clock.systemUTC());
    final LocalRepository repo =
            deployment.repository("acme/widgets", "main", Map.of("README.md", "# widgets\n", "shared.txt", "one\n"));
    final Path root = deployment.cloneOf(repo);

    /** As a daemon that has just started sees the first repository. */
    Clone open() {
        return open(0);
    }

    Clone open(int repository) {
        var configuration = new Wiring(
                        Map.copyOf(deployment.settings), Optional.empty(), Clock.systemUTC(), warning -> {})
                .configuration();
        return new Clone(configuration.targets().get(repository), configuration);
    }

    String base(Clone clone) {
        return clone.remote().obtain("main", repo.tip("main").orElseThrow());
    }

    Worktree worktree(Clone clone) {
        var worktree = clone.worktree(1, BRANCH);
        worktree.create(base(clone));
        return worktree;
    }

    /** Shell commands as a person or an agent would run them. */
    static String sh(Path folder, String commands) {
        return Git.output(new Command(
                        List.of("sh", "-ec", commands), folder, PersonsGit.ENVIRONMENT, Duration.ofMinutes(1)))
                .strip();
    }

    @Override
    public void close() {
        deployment.close();
    }
}
