package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import orchestrator.agent.Descriptor;
import orchestrator.cli.Wiring;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.demo.Deployment;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.git.Clone;
import orchestrator.git.Git;
import orchestrator.git.Worktree;
import orchestrator.process.Command;
import orchestrator.world.Needs;

/** A clone with worktrees and the real sandbox, with no daemon running. Each use reads the settings anew. */
final class Box implements AutoCloseable {
    static final Duration LONG = Duration.ofMinutes(5);

    /** What a job printed, on both streams. */
    record Ran(int status, String output, String refusals) {}

    final Deployment deployment = new Deployment(Clock.systemUTC());
    final Map<String, String> env = deployment.settings;
    final LocalRepository repo =
            deployment.repository("acme/widgets", "main", Map.of("README.md", "# widgets\n", "shared.txt", "one\n"));
    final Path root = deployment.cloneOf(repo);
    final Path home = deployment.folder.resolve("home");

    /** Which of the served repositories is worked in. */
    int repository;

    Configuration configuration() {
        return new Wiring(Map.copyOf(env), Optional.empty(), Clock.systemUTC(), warning -> {}).configuration();
    }

    Clone git() {
        var configuration = configuration();
        return new Clone(configuration.targets().get(repository), configuration);
    }

    Worktree worktree(int issue) {
        var git = git();
        var worktree = git.worktree(issue, git.names().branch(issue));
        if (!worktree.exists()) {
            worktree.create(git.remote().fetch("main").orElseThrow());
        }
        return worktree;
    }

    Workplace place(int issue) {
        var configuration = configuration();
        return new Homes(configuration, configuration.targets().get(repository)).workplace(issue, worktree(issue));
    }

    Ran command(int issue, String script) {
        return run(Job.shell(place(issue), script, LONG), () -> false);
    }

    /** A command that must succeed. */
    String sh(int issue, String script) {
        var ran = command(issue, "set -e\n" + script);
        assertThat(ran.status).withFailMessage(ran::toString).isZero();
        return ran.output.strip();
    }

    Job agent(Backend backend, int issue, String session, String script) {
        var files = Descriptor.of(backend).files();
        files.prepare(configuration(), place(issue), Optional.of(session).filter(id -> !id.isEmpty()));
        var agent = new Job.Agent(files, Optional.empty());
        return new Job(place(issue), List.of("sh", "-c", script), "", LONG, Optional.of(agent));
    }

    Ran run(Job job, BooleanSupplier watcher) {
        Needs.bubblewrap();
        var output = new ByteArrayOutputStream();
        var ended = new Sandbox(configuration(), List.of()).run(job, stream -> stream.transferTo(output), watcher);
        return new Ran(
                ended.exit().status(), output.toString(UTF_8) + ended.exit().errors(), ended.refusals());
    }

    /** Shell commands as the user would run them. */
    static String outside(Path folder, String commands) {
        return Git.output(new Command(List.of("sh", "-ec", commands), folder, PersonsGit.ENVIRONMENT, LONG))
                .strip();
    }

    @Override
    public void close() {
        deployment.close();
    }
}
