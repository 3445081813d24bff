package orchestrator.config;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.text.Disk;

/** The host and the repositories that it serves, read once at start. */
public record Configuration(Host host, List<Target> targets, Secrets secrets) {
    private static final int MAX_OTHERS_SHOWN = 20;

    /** For those who never ask GitHub, and so need no App. */
    public static Configuration read(Host host, List<String> problems) {
        return read(host, problems, Target::token);
    }

    /** Reads as much as it can, and adds whatever is wrong to the problems. */
    public static Configuration read(Host host, List<String> problems, Function<Target, Token> signIn) {
        var targets = Targets.read(host, problems).stream()
                .map(target -> target.withToken(signIn.apply(target)))
                .toList();
        var configuration = new Configuration(
                host,
                targets,
                new Secrets(
                        host.environment(), targets.stream().map(Target::token).toList()));
        configuration.settingsInUse().stream()
                .flatMap(settings -> settings.valid(Setting.PASS_ENV).orElse(List.of()).stream())
                .forEach(configuration.secrets::noteVariable);
        if (configuration.settingsInUse().stream()
                .anyMatch(settings -> settings.valid(Setting.ALLOWED_ISSUE_AUTHORS)
                        .filter(List::isEmpty)
                        .isPresent())) {
            problems.add("ALLOWED_ISSUE_AUTHORS must name the GitHub logins whose issues and comments are trusted");
        }
        for (var target : targets) {
            try {
                target.token().check();
            } catch (UncheckedIOException e) {
                problems.add("There is no token for " + target.slug() + ": "
                        + requireNonNull(e.getCause()).getMessage());
            }
        }
        configuration
                .signingKeys()
                .forEach(key -> key.check(configuration.secrets).ifPresent(problems::add));
        return configuration;
    }

    private Stream<SigningKey> signingKeys() {
        return Stream.concat(Stream.of(settings()), settingsInUse().stream())
                .flatMap(settings -> SigningKey.of(host, settings).stream())
                .distinct();
    }

    /** Each repository's settings, or the host's while there is no repository. */
    public List<Settings> settingsInUse() {
        return targets.isEmpty()
                ? List.of(settings())
                : targets.stream().map(Target::settings).toList();
    }

    /** The same, with the worktrees and the daemon's own files in another folder. */
    public Configuration withWorktreesIn(Path folder) {
        var moved = settings()
                .under(new Settings.Layer("the program", Map.of(Setting.WORKTREES_DIR.name(), folder.toString())));
        return new Configuration(new Host(moved, host.environment(), host.home(), host.checkout()), targets, secrets);
    }

    public Settings settings() {
        return host.settings();
    }

    public Path worktreesDir() {
        var named = settings().get(Setting.WORKTREES_DIR);
        return named.isEmpty() ? targets.get(0).root().resolveSibling("wt-orchestrator") : host.path(named);
    }

    /** The daemon's own files. All of them are caches. */
    public Path stateDir() {
        return worktreesDir().resolve(".orchestrator");
    }

    /** The other served repositories that this one's agents are told of, and may read. */
    public List<Target> othersShownTo(Target target) {
        return targets.stream()
                .filter(other ->
                        !other.slug().equals(target.slug()) && settings().get(Setting.EXPOSE_TRACKED_REPOS))
                .limit(MAX_OTHERS_SHOWN)
                .toList();
    }

    /** The files and folders that agents and verify commands must not see. */
    public List<Path> hidden() {
        var home = host.home();
        var paths = new ArrayList<>(List.of(stateDir(), host.dotEnv()));
        Stream.of(
                        ".ssh",
                        ".git-credentials",
                        ".netrc",
                        ".config/gh",
                        ".config/git/credentials",
                        ".config/chipping-orchestrator")
                .map(home::resolve)
                .forEach(paths::add);
        for (var target : targets) {
            paths.add(target.token().file());
            paths.add(host.folderOf(target.slug()));
            // A token that the App has replaced may still work.
            paths.add(StoredToken.of(host, target.slug()).file());
        }
        signingKeys().map(SigningKey::file).forEach(paths::add);
        // Tokens of repositories that another daemon serves, or that are no longer served.
        Disk.list(home.resolve(".config")).stream()
                .filter(Files::isReadable)
                .flatMap(owner -> Disk.list(owner).stream())
                .map(name -> name.resolve("token"))
                .filter(Files::isRegularFile)
                .forEach(paths::add);
        return paths;
    }
}
