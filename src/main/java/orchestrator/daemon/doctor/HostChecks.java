package orchestrator.daemon.doctor;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.config.AgentSpec;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Encoding;
import orchestrator.config.Setting;
import orchestrator.process.Command;
import orchestrator.process.Sandbox;
import orchestrator.text.Text;

/**
 * Checks the programs and folders that this machine must have.
 *
 * @param scratch the same configuration, with its worktrees in a scratch folder
 */
record HostChecks(Configuration configuration, Configuration scratch) {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** The first git that can be told to ignore the global config. */
    private static final int OLDEST_GIT_2 = 32;

    void run(Consumer<Finding> report) {
        report.accept(Finding.of("git", "install git again", this::git));
        report.accept(
                Encoding.isUtf8()
                        ? Finding.ok("locale", "UTF-8")
                        : Finding.warn("locale", Encoding.FAULT, Encoding.FIX));
        configuration
                .settings()
                .valid(Setting.AGENT_SANDBOX)
                .ifPresent(on -> report.accept(Finding.of("sandbox", "install util-linux", () -> sandbox(on))));
        backends().forEach(backend -> report.accept(agent(backend)));
        if (new UnixSystem().getUid() == 0) {
            report.accept(
                    Finding.warn("user", "agents would run as root, which claude refuses", "use an ordinary account"));
        }
        if (!configuration.targets().isEmpty()) {
            report.accept(folder("WORKTREES_DIR", configuration.worktreesDir()));
        }
    }

    private Finding git() {
        var version = run("git", "--version").output().strip();
        if (version.isEmpty()) {
            return Finding.fail("git", "it is not on PATH", "install git");
        }
        var minor = Pattern.compile("git version 2\\.(\\d+).*").matcher(version);
        return version.startsWith("git version 1.")
                        || (minor.matches() && Integer.parseInt(minor.group(1)) < OLDEST_GIT_2)
                ? Finding.fail("git", version + " is too old", "install git 2." + OLDEST_GIT_2 + " or later")
                : Finding.ok("git", version);
    }

    private Finding sandbox(boolean on) {
        if (!on) {
            return Finding.warn(
                    "sandbox", "it is off, so agents can read the token", "install bubblewrap and unset AGENT_SANDBOX");
        }
        return new Sandbox(true, scratch::hidden, scratch.stateDir())
                .problem(configuration.secrets().commandEnvironment())
                .map(problem -> new Finding(Finding.Grade.FAIL, "sandbox", problem))
                .orElse(Finding.ok("sandbox", "bubblewrap works"));
    }

    private Stream<Backend> backends() {
        return configuration.settingsInUse().stream()
                .flatMap(settings -> Stream.of(Setting.DEV_AGENT, Setting.REVIEW_AGENT, Setting.DECOMPOSE_AGENT)
                        .flatMap(role -> settings.valid(role).stream()))
                .map(AgentSpec::backend)
                .distinct()
                .sorted();
    }

    private Finding agent(Backend backend) {
        var name = backend.toString();
        var descriptor = Descriptor.of(backend);
        var program = descriptor.program(configuration.host());
        var fix = "install it, set %s to its path, or name another CLI in DEV_AGENT, REVIEW_AGENT and DECOMPOSE_AGENT"
                .formatted(descriptor.programSetting().name());
        return Finding.of(name, fix, () -> {
            var version = run(program, "--version");
            if (!version.ok()) {
                return Finding.fail(
                        name, "it does not run (" + Text.tail(version.errors().strip(), 200) + ")", fix);
            }
            var known = Text.head(version.output().strip().lines().findFirst().orElse(program), 80);
            return loggedIn(descriptor, program)
                    ? Finding.ok(name, known)
                    : Finding.warn(
                            name,
                            known + " says that it is not logged in",
                            "run " + program + " and log in, unless it uses an API key");
        });
    }

    private boolean loggedIn(Descriptor descriptor, String program) {
        var check = descriptor.loginCheck();
        return check.isEmpty()
                || run(Stream.concat(Stream.of(program), check.stream()).toArray(String[]::new))
                        .ok();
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
    private Command.Result run(String... words) {
        var argv = Stream.concat(Stream.of("/bin/sh", "-c", "exec \"$0\" \"$@\""), Stream.of(words));
        return new Command(
                        argv.toList(),
                        scratch.worktreesDir(),
                        configuration.secrets().agentEnvironment(),
                        PATIENCE)
                .run();
    }
}
