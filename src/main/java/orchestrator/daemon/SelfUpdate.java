package orchestrator.daemon;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.process.Command;
import orchestrator.process.Unavailable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices that the daemon's own source has moved on, so that run.sh can build and launch the new one. */
final class SelfUpdate {
    private static final Logger LOG = LoggerFactory.getLogger(SelfUpdate.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Path checkout;
    private final Map<String, String> environment;
    private final String branch;
    private final String tracking;
    private final Optional<String> started;

    /** A tip that the launcher has seen and not taken. Exiting for it would only repeat. */
    private final Optional<String> passedOver;

    private boolean failing;

    private SelfUpdate(Path checkout, Configuration configuration) {
        this.checkout = checkout;
        // The operator's own git config and SSH agent, which is how the checkout was cloned.
        environment = new HashMap<>(configuration.secrets().commandEnvironment());
        environment.keySet().removeIf(name -> name.startsWith("GIT_") && !name.matches("GIT_(CONFIG|SSL).*"));
        for (var name : List.of("SSH_AUTH_SOCK", "GIT_SSH_COMMAND")) {
            Optional.ofNullable(configuration.host().environment().get(name))
                    .ifPresent(value -> environment.put(name, value));
        }
        environment.put("GIT_TERMINAL_PROMPT", "0");
        branch = configuration.settings().get(Setting.ORCHESTRATOR_BASE_BRANCH);
        tracking = "refs/remotes/origin/" + branch;
        started = commit("HEAD");
        passedOver = commit(tracking);
    }

    /** Empty for an installed copy, which runs no git for this. */
    static Optional<SelfUpdate> of(Configuration configuration) {
        return configuration.host().checkout().map(checkout -> new SelfUpdate(checkout, configuration));
    }

    /** Fetches, and says whether the branch has advanced past the starting commit with a change to the program. */
    boolean available() {
        if (started.isEmpty()) {
            return false;
        }
        var fetch =
                git("fetch", "--quiet", "--no-write-fetch-head", "origin", "+refs/heads/" + branch + ":" + tracking);
        if (!fetch.ok() && !failing) {
            LOG.warn(
                    "Cannot look for a new version in origin/{}: {}",
                    branch,
                    fetch.errors().strip());
        }
        failing = !fetch.ok();
        var tip = commit(tracking);
        return tip.isPresent()
                && !tip.equals(passedOver)
                && git("merge-base", "--is-ancestor", started.get(), tip.get()).ok()
                && git("diff-tree", "--quiet", "-r", started.get(), tip.get(), "--", "src/main", "pom.xml", ".mvn")
                                .exit()
                        == 1;
    }

    private Optional<String> commit(String name) {
        return Optional.of(git("rev-parse", "--verify", "--quiet", name))
                .filter(Command.Result::ok)
                .map(result -> result.output().strip());
    }

    private Command.Result git(String... arguments) {
        var argv = new ArrayList<>(List.of("git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"));
        argv.addAll(List.of(arguments));
        try {
            return new Command(argv, checkout, environment, TIMEOUT).run();
        } catch (Unavailable e) {
            return new Command.Result(-1, "", String.valueOf(e.getMessage()));
        }
    }
}
