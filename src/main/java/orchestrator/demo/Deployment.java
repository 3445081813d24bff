package orchestrator.demo;

import static java.util.stream.Collectors.joining;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Disk;

/** A throwaway installation in one folder: the local GitHub, clones of its repositories, and the daemon's settings. */
public final class Deployment implements AutoCloseable {
    private static final int DELETE_ATTEMPTS = 5;

    public final Path folder;
    public final LocalGitHub github;

    /** The daemon's whole environment. It points nowhere but at the local GitHub. */
    public final Map<String, String> settings = new ConcurrentHashMap<>();

    public Deployment(Clock clock) {
        folder = Disk.unchecked(
                () -> Files.createTempDirectory("orchestrator-local-").toRealPath());
        github = new LocalGitHub(folder.resolve("github"), clock);
        settings.putAll(Map.of(
                "PATH", PersonsGit.ENVIRONMENT.getOrDefault("PATH", ""),
                "HOME",
                        Disk.unchecked(() -> Files.createDirectories(folder.resolve("home")))
                                .toString(),
                "ORCHESTRATOR_SKIP_DOTENV", "on",
                "GITHUB_TOKEN", github.token,
                "GITHUB_API_URL", github.url(),
                "GITHUB_SERVER_URL", github.url(),
                "WORKTREES_DIR", folder.resolve("worktrees").toString(),
                "LOG_DIR", folder.resolve("logs").toString(),
                "ALLOWED_ISSUE_AUTHORS", LocalRepository.MAINTAINER,
                "IN_REVIEW_DEBOUNCE_SECONDS", "0"));
    }

    /** A repository with one commit, which the daemon serves. */
    public LocalRepository repository(String slug, String base, Map<String, String> files) {
        var repository = github.create(slug, base);
        repository.commit(base, files, "chore: start");
        serve(repository);
        return repository;
    }

    /** Clones the repository and adds it to REPOS. */
    public void serve(LocalRepository repository) {
        settings.merge("REPOS", cloned(repository, cloneOf(repository)), (old, added) -> old + ";" + added);
    }

    /** The settings of another machine, with clones, worktrees, a home and logs of its own. */
    public Map<String, String> host(String name, List<LocalRepository> served) {
        var home = Disk.unchecked(() -> Files.createDirectories(folderOfHost(name)));
        var own = new HashMap<>(settings);
        own.putAll(Map.of(
                "CLUSTER_HOST_NAME", name,
                "HOME", home.toString(),
                "WORKTREES_DIR", home.resolve("worktrees").toString(),
                "LOG_DIR", home.resolve("logs").toString(),
                "REPOS",
                        served.stream()
                                .map(repository -> cloned(
                                        repository, home.resolve("clones").resolve(repository.slug)))
                                .collect(joining(";"))));
        return own;
    }

    public Path folderOfHost(String name) {
        return folder.resolve("hosts").resolve(name);
    }

    /** Gives its entry for REPOS. */
    private String cloned(LocalRepository repository, Path place) {
        new PersonsGit(folder)
                .run(
                        "clone",
                        "--quiet",
                        "--template=",
                        repository.git.directory().toString(),
                        place.toString());
        return repository.slug + "|" + place + "|" + repository.base;
    }

    public Path cloneOf(LocalRepository repository) {
        return folder.resolve("clones").resolve(repository.slug);
    }

    @Override
    public void close() {
        github.close();
        for (int attempts = 1; Files.exists(folder); attempts++) {
            try {
                Disk.delete(folder);
            } catch (UncheckedIOException e) {
                // A process that was just stopped may still add or remove a file.
                if (attempts == DELETE_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }
}
