package orchestrator.demo.github;

import java.nio.file.Path;
import java.util.Map;
import orchestrator.git.Git;
import orchestrator.process.Command;

/** Git as a person would run it, with none of this machine's config. */
public record PersonsGit(Path directory) {
    public static final Map<String, String> ENVIRONMENT = Map.of(
            "PATH", System.getenv().getOrDefault("PATH", "/usr/bin:/bin"),
            "GIT_CONFIG_GLOBAL", "/dev/null",
            "GIT_CONFIG_NOSYSTEM", "1",
            "GIT_AUTHOR_NAME", LocalRepository.MAINTAINER,
            "GIT_AUTHOR_EMAIL", "maintainer@example.test",
            "GIT_COMMITTER_NAME", LocalRepository.MAINTAINER,
            "GIT_COMMITTER_EMAIL", "maintainer@example.test");

    public String run(String... arguments) {
        return Git.output(command(arguments)).strip();
    }

    public Command command(String... arguments) {
        return new Git(directory, ENVIRONMENT).command(arguments);
    }
}
