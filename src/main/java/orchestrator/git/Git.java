package orchestrator.git;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.process.Command;
import orchestrator.text.Text;

/** The git CLI with an environment of our own: no global or system config, hooks, replace refs or grafts. */
public record Git(Path directory, Map<String, String> environment) {
    private static final Duration TIMEOUT = Duration.ofMinutes(15);
    private static final Map<String, String> HARDENING = Map.of(
            "GIT_CONFIG_GLOBAL", "/dev/null",
            "GIT_CONFIG_NOSYSTEM", "1",
            "GIT_NO_REPLACE_OBJECTS", "1",
            "GIT_GRAFT_FILE", "/dev/null",
            "GIT_NO_LAZY_FETCH", "1",
            "GIT_ALLOW_PROTOCOL", "",
            "GIT_TERMINAL_PROMPT", "0",
            "GIT_OPTIONAL_LOCKS", "0",
            "GIT_EDITOR", "true",
            "LC_ALL", "C");

    /** The config of every git directory that we own. */
    static final String CONFIG = """
            [core]
            repositoryformatversion = 0
            logAllRefUpdates = true
            hooksPath = /dev/null
            attributesFile = /dev/null
            quotePath = false
            [gc]
            auto = 0
            [maintenance]
            auto = false
            [fetch]
            recurseSubmodules = no
            [diff]
            ignoreSubmodules = dirty
            [http]
            lowSpeedLimit = 1
            lowSpeedTime = 60
            """;

    static Git hardened(Path directory, Configuration configuration) {
        var environment = new HashMap<>(configuration.host().environment());
        environment
                .keySet()
                .removeIf(
                        name -> !name.matches(
                                "PATH|HOME|XDG_CONFIG_HOME|TMPDIR|TZ|GIT_EXEC_PATH|GIT_SSL_CA\\w+|SSL_CERT_\\w+|(?i:(https?|all|no)_proxy)"));
        return new Git(directory, environment).with(HARDENING).with(configuration.gitIdentity());
    }

    public Git with(Map<String, String> more) {
        var merged = new HashMap<>(environment);
        merged.putAll(more);
        return new Git(directory, merged);
    }

    public Git in(Path elsewhere) {
        return new Git(elsewhere, environment);
    }

    public Command command(String... arguments) {
        return new Command(
                Stream.concat(Stream.of("git"), Arrays.stream(arguments)).toList(), directory, environment, TIMEOUT);
    }

    /** The output of a command that must succeed. */
    public String run(String... arguments) {
        return output(command(arguments));
    }

    public static String output(Command command) {
        var result = command.run();
        if (!result.ok()) {
            throw new GitFailure(
                    command + " failed: " + Text.tail(result.errors().strip(), 500));
        }
        return result.output();
    }
}
