package orchestrator.config;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import orchestrator.text.Disk;

/**
 * This machine's settings and folders.
 *
 * @param environment the process's variables over those of the .env file
 * @param checkout the source checkout that the daemon runs from; empty when it is installed
 */
public record Host(Settings settings, Map<String, String> environment, Path home, Optional<Path> checkout) {
    /** Adds whatever is wrong with the settings to the problems. Throws them when the locale allows no going on. */
    public static Host read(
            Map<String, String> process, Optional<Path> checkout, List<String> problems, Consumer<String> warnings) {
        var fromProcess = new Settings.Layer("the environment", process);
        var named = Optional.ofNullable(process.get("HOME"))
                .filter(path -> !path.isBlank())
                .orElse(System.getProperty("user.home"));
        BadSettings.throwIfAny(Encoding.problems(Map.of("HOME", named)));
        var home = Path.of(named);
        var bare = new Host(new Settings(List.of(fromProcess)), process, home, checkout);
        var environment = new HashMap<String, String>();
        if (!bare.settings.valid(Setting.ORCHESTRATOR_SKIP_DOTENV).orElse(true)) {
            environment.putAll(DotEnv.read(bare.dotEnv(), problems));
        }
        for (var name : Set.copyOf(environment.keySet())) {
            if (Secrets.GITHUB_TOKEN_NAMES.contains(name.toUpperCase(Locale.ROOT))) {
                environment.remove(name);
                warnings.accept(name + " in " + bare.dotEnv()
                        + " is ignored: keep the token in its own file or in the environment");
            }
        }
        var settings = new Settings(
                List.of(fromProcess, new Settings.Layer(bare.dotEnv().toString(), Map.copyOf(environment))));
        environment.putAll(process);
        var zone = Setting.TERMINAL_ARTIFACT_CLEANUP_TIMEZONE;
        boolean window =
                !settings.text(Setting.TERMINAL_ARTIFACT_CLEANUP_WINDOW).isEmpty();
        Setting.all().stream()
                .filter(setting -> window || !setting.equals(zone))
                .forEach(setting -> settings.problem(setting).ifPresent(problems::add));
        if (window && settings.text(zone).isEmpty()) {
            problems.add(zone.name() + " must be " + zone.kind().allowed() + " when a cleanup window is set");
        }
        checkHosts(settings, problems);
        if (problems.addAll(settings.garbled())) {
            throw new BadSettings(problems);
        }
        return new Host(settings, Map.copyOf(environment), home, checkout);
    }

    /** One token goes to both URLs, so another host in only one of them would hand that host's token to github.com. */
    private static void checkHosts(Settings settings, List<String> problems) {
        var urls = List.of(Setting.GITHUB_API_URL, Setting.GITHUB_SERVER_URL);
        for (int i = 0; i < urls.size(); i++) {
            var unset = urls.get(i);
            var other = urls.get(1 - i);
            if (settings.written(unset).orElse("").isEmpty()
                    && settings.valid(other)
                            .filter(url -> !url.getHost().matches("(?i)(.*\\.)?github\\.com"))
                            .isPresent()) {
                problems.add("%s must be set with %s, or that host's token would go to github.com"
                        .formatted(unset.name(), other.name()));
            }
        }
    }

    /** The source checkout that the running jar was built in, if it is still there. */
    public static Optional<Path> ownCheckout() {
        var jar = Path.of(URI.create(
                Host.class.getProtectionDomain().getCodeSource().getLocation().toString()));
        return Optional.ofNullable(jar.getParent())
                .map(Path::getParent)
                .filter(root -> Files.exists(root.resolve(".git"))
                        && Disk.read(root.resolve("pom.xml"))
                                .filter(pom -> pom.contains("orchestrator.cli.Main"))
                                .isPresent());
    }

    public Path dotEnv() {
        return checkout.orElse(home.resolve(".config/chipping-orchestrator")).resolve(".env");
    }

    /** Where a repository's own settings and token are. */
    public Path folderOf(String slug) {
        return home.resolve(".config").resolve(slug);
    }

    public Path logDir() {
        var named = settings.get(Setting.LOG_DIR);
        return named.isEmpty()
                ? checkout.orElse(home.resolve(".local/state/chipping-orchestrator"))
                        .resolve("logs")
                : path(named);
    }

    /** A path as a person writes it, where ~ or $HOME may stand for their home. */
    public Path path(String written) {
        return Path.of(written.replaceFirst(
                        "^(~|\\$HOME|\\$\\{HOME})(?=/|$)", Matcher.quoteReplacement(home.toString())))
                .toAbsolutePath()
                .normalize();
    }
}
