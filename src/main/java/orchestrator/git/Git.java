package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.Network;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.process.Command;
import orchestrator.text.Text;

/** The git CLI with an environment of our own: no global or system config, hooks, replace refs or grafts. */
public record Git(Path directory, Map<String, String> environment) {
    private static final int MAX_LISTED_BYTES = 96 << 20;
    private static final int ENTRY_OVERHEAD = 48;

    static final Duration TIMEOUT = Duration.ofMinutes(15);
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
            fsmonitor = false
            [advice]
            graftFileDeprecated = false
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

    static Git hardened(Path directory, Target target, Configuration configuration) {
        var environment = new HashMap<>(configuration.host().environment());
        environment.keySet().removeIf(name -> !name.matches("PATH|HOME|XDG_CONFIG_HOME|TMPDIR|TZ|GIT_EXEC_PATH"));
        target.settings()
                .valid(Setting.GITHUB_SERVER_URL)
                .map(Network.of(configuration.host().environment())::forGit)
                .ifPresent(environment::putAll);
        return new Git(directory, environment).with(HARDENING).with(target.gitIdentity());
    }

    public Git with(Map<String, String> more) {
        var merged = new HashMap<>(environment);
        merged.putAll(more);
        return new Git(directory, merged);
    }

    /** With these settings in place of any given earlier. They travel in the environment, never in argv or a file. */
    Git configured(Map<String, String> settings) {
        return with(asVariables(settings, 0));
    }

    /** The variables that give git these settings, after so many others. */
    static Map<String, String> asVariables(Map<String, String> settings, int others) {
        var variables = new HashMap<>(Map.of("GIT_CONFIG_COUNT", Integer.toString(others + settings.size())));
        var names = List.copyOf(settings.keySet());
        for (int i = 0; i < names.size(); i++) {
            variables.put("GIT_CONFIG_KEY_" + (others + i), names.get(i));
            variables.put("GIT_CONFIG_VALUE_" + (others + i), settings.get(names.get(i)));
        }
        return variables;
    }

    /** The settings in a committed config file, such as HEAD:.gitmodules; none when there is no such file. */
    Map<String, String> settingsIn(String blob) {
        var settings = new HashMap<String, String>();
        Arrays.stream(command("config", "--blob", blob, "--no-includes", "--list", "-z")
                        .run()
                        .output()
                        .split("\0"))
                .map(entry -> entry.split("\n", 2))
                .filter(entry -> entry.length == 2)
                .forEach(entry -> settings.put(entry[0], entry[1]));
        return settings;
    }

    /** May reach servers, and nothing on this host. */
    Git online() {
        return with(Map.of("GIT_ALLOW_PROTOCOL", "http:https"));
    }

    Git workingIn(Path workTree) {
        return in(workTree).with(Map.of("GIT_WORK_TREE", workTree.toString()));
    }

    /** What a command that was given -z lists. */
    List<String> entries(String... arguments) {
        var command = command(arguments);
        var entries = new ArrayList<String>();
        // One at a time, since the heap has no room for a large repository's file names twice over.
        Changes.read(command, output -> {
            var names = new Scanner(output, UTF_8).useDelimiter("\0+");
            for (long bytes = 0; names.hasNext(); ) {
                var entry = names.next();
                entries.add(entry);
                bytes += entry.length() + ENTRY_OVERHEAD;
                if (bytes > MAX_LISTED_BYTES) {
                    throw new IOException(command + " listed more files than fit in memory");
                }
            }
            if (names.ioException() != null) {
                throw names.ioException();
            }
        });
        return entries;
    }

    public Git in(Path elsewhere) {
        return new Git(elsewhere, environment);
    }

    public Command command(String... arguments) {
        return new Command(
                Stream.concat(Stream.of(program()), Arrays.stream(arguments)).toList(),
                directory,
                environment,
                TIMEOUT);
    }

    private String program() {
        return Command.find("git", environment).map(Path::toString).orElse("git");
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
