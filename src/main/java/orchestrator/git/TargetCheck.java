package orchestrator.git;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.process.Command;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;

/** Finds out, before anything runs, whether a target is a clone that we can serve. */
public final class TargetCheck {
    private TargetCheck() {}

    /** What is wrong with the target, and how to mend it. */
    public static Optional<String> problem(Target target, Configuration configuration) {
        try {
            return fault(target, configuration)
                    .map(fault -> "REPOS: the clone of %s, %s, %s".formatted(target.slug(), target.root(), fault));
        } catch (Unavailable | UncheckedIOException e) {
            return Optional.of("REPOS: the clone of " + target.slug() + " cannot be checked: " + e.getMessage());
        }
    }

    private static Optional<String> fault(Target target, Configuration configuration) {
        if (!Files.isDirectory(target.root())) {
            return Optional.of("is not a directory");
        }
        var root = Disk.unchecked(target.root()::toRealPath);
        if (!Files.exists(root.resolve(".git"))) {
            return Optional.of(
                    Files.exists(root.resolve("HEAD"))
                            ? "is a bare repository; it needs a working tree"
                            : "is not the top of a git checkout");
        }
        // The operator's own config is read here, since that is where safe.directory lives.
        var environment = new HashMap<>(configuration.host().environment());
        environment.keySet().removeIf(name -> name.startsWith("GIT_") && !name.startsWith("GIT_CONFIG"));
        var probe = new Command(
                        List.of(
                                "git",
                                "rev-parse",
                                "--is-bare-repository",
                                "--show-toplevel",
                                "--show-object-format",
                                "--git-path",
                                "reftable"),
                        root,
                        environment,
                        Duration.ofSeconds(30))
                .run();
        var lines = probe.output().lines().toList();
        if (!probe.ok()
                || lines.size() != 4
                || !lines.get(0).equals("false")
                || !Path.of(lines.get(1)).equals(root)) {
            return Optional.of(
                    "is not the top of a git working tree. " + probe.errors().strip());
        }
        if (!lines.get(2).equals("sha1")) {
            return Optional.of("is a SHA-256 repository, and only SHA-1 ones can be served");
        }
        if (Files.exists(root.resolve(lines.get(3)))) {
            return Optional.of("keeps its refs in a reftable; run git refs migrate --ref-format=files there");
        }
        return Optional.of("cannot have the base " + target.baseRef() + ", which is no legal branch name")
                .filter(illegal -> !org.eclipse.jgit.lib.Repository.isValidRefName("refs/remotes/" + target.baseRef()));
    }
}
