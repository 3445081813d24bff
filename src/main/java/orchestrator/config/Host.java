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
    /** Reads the settings and adds whatever is wrong with them to the problems. */
    public static Host read(
            Map<String, String> process, Optional<Path> checkout, List<String> problems, Consumer<String> warnings) {
        var fromProcess = new Settings.Layer("the environment", process);
        var home = Path.of(process.getOrDefault("HOME", System.getProperty("user.home")));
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
        if (settings.text(Setting.GITHUB_API_URL).equals(Setting.GITHUB_API_URL.fallback())
                && settings.valid(Setting.GITHUB_SERVER_URL)
                        .filter(url -> !url.getHost().endsWith("github.com"))
                        .isPresent()) {
            problems.add(
                    "GITHUB_API_URL must be set with GITHUB_SERVER_URL, or that server's token would go to github.com");
        }
        return new Host(settings, Map.copyOf(environment), home, checkout);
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

    public Path logDir() {
        var named = settings.get(Setting.LOG_DIR);
        return named.isEmpty()
                ? checkout.orElse(home.resolve(".local/state/chipping-orchestrator"))
                        .resolve("logs")
                : path(named);
    }

    /** The program that runs a backend: a path, or a name to look for on PATH. */
    public String program(Backend backend) {
        var named = settings.get(
                switch (backend) {
                    case CLAUDE -> Setting.CLAUDE_BIN;
                    case CODEX -> Setting.CODEX_BIN;
                    case AGY -> Setting.AGY_BIN;
                });
        return named.contains("/") ? path(named).toString() : named;
    }

    /** A path as a person writes it, where ~ or $HOME may stand for their home. */
    public Path path(String written) {
        return Path.of(written.replaceFirst(
                        "^(~|\\$HOME|\\$\\{HOME})(?=/|$)", Matcher.quoteReplacement(home.toString())))
                .toAbsolutePath()
                .normalize();
    }
}
