package orchestrator.daemon.doctor;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.Encoding;
import orchestrator.process.Command;

/**
 * Checks the programs and folders that this machine must have.
 *
 * @param scratch the same configuration, with its worktrees in a scratch folder
 */
record HostChecks(Configuration configuration, Configuration scratch) {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** The first git that can be told to ignore the global config. */
    private static final int OLDEST_GIT_2 = 32;

    void run(Consumer<Finding> report) {
        report.accept(Finding.of("git", "install git again", this::git));
        report.accept(
                Encoding.isUtf8()
                        ? Finding.ok("locale", "UTF-8")
                        : Finding.warn("locale", Encoding.FAULT, Encoding.FIX));
        new SandboxChecks(scratch, report).run();
        if (new UnixSystem().getUid() == 0) {
            report.accept(
                    Finding.warn("user", "agents would run as root, which claude refuses", "use an ordinary account"));
        }
        if (!configuration.targets().isEmpty()) {
            report.accept(folder("WORKTREES_DIR", configuration.worktreesDir()));
        }
    }

    private Finding git() {
        var version = gitVersion();
        if (version.isEmpty()) {
            return Finding.fail("git", "it is not on PATH", "install git");
        }
        var minor = Pattern.compile("git version 2\\.(\\d+).*").matcher(version);
        return version.startsWith("git version 1.")
                        || (minor.matches() && Integer.parseInt(minor.group(1)) < OLDEST_GIT_2)
                ? Finding.fail("git", version + " is too old", "install git 2." + OLDEST_GIT_2 + " or later")
                : Finding.ok("git", version);
    }

    private static Finding folder(String setting, Path path) {
        var nearest = Stream.iterate(path, Objects::nonNull, Path::getParent)
                .filter(Files::exists)
                .findFirst()
                .orElse(path);
        return Files.isDirectory(nearest) && Files.isWritable(nearest)
                ? Finding.ok(setting, path.toString())
                : Finding.fail(setting, path + " cannot be written", "set " + setting + " to a folder of yours");
    }

    /** Through a shell, which looks on the PATH that agents get. */
    private String gitVersion() {
        return new Command(
                        List.of("/bin/sh", "-c", "exec git --version"),
                        scratch.worktreesDir(),
                        configuration.secrets().commandEnvironment(),
                        PATIENCE)
                .run()
                .output()
                .strip();
    }
}
