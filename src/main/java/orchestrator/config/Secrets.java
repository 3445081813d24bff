package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import orchestrator.text.Text;

/** Knows which variables are secret: keeps them from child processes, and their values out of text. */
public final class Secrets {
    static final Set<String> GITHUB_TOKEN_NAMES = Set.of(
            "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_PAT", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GIT_TOKEN");

    private static final int SHORTEST = 8;
    private static final Pattern SECRET = Pattern.compile(
            "(?i)(.*_)?(TOKEN|KEY|SECRET|PASSWORD|PAT|CREDENTIAL)|.*_(TOKEN|SECRET|PASSWORD)_.*|SECRET_KEY_.*|PGPASSWORD");
    private static final Pattern URL_LOGIN = Pattern.compile("(\\w+)://([^\\s:/]*):([^\\s/]+)@");
    private static final Pattern PROXY = Pattern.compile("(?i)(https?|all)_proxy");
    private static final Pattern LEADS_TO_ONE =
            Pattern.compile("(?i)(.*_)?(CREDENTIALS|(TOKEN|KEY|SECRET|PASSWORD|PAT|CREDENTIALS?)_FILE)"
                    + "|SSH_AUTH_SOCK|SSH_ASKPASS|GIT_ASKPASS|GIT_SSH_COMMAND|(ANALYTICS|CLUSTER)_DB_URL");
    private static final Set<String> PROVIDER_KEYS = Set.of(
            "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY");

    private final Map<String, String> environment;
    private final List<Token> tokens;

    /** Each secret but the GitHub tokens, with what a person calls it. */
    private final Map<String, String> noted = new ConcurrentHashMap<>();

    Secrets(Map<String, String> environment, List<Token> tokens) {
        this.environment = environment;
        this.tokens = tokens;
        environment.forEach((name, value) -> {
            if (SECRET.matcher(name).matches()) {
                noteVariable(name);
            }
            URL_LOGIN.matcher(value).results().forEach(login -> notePassword("the password in " + name, login));
        });
    }

    /** Keeps one more value out of text and out of pushed commits. */
    public void note(String name, String value) {
        if (value.length() >= SHORTEST) {
            noted.putIfAbsent(value, name);
        }
    }

    /** Each secret that is long enough to be recognised, with what a person calls it. */
    public Map<String, String> known() {
        var known = new HashMap<>(noted);
        tokens.stream()
                .flatMap(token -> token.seen().stream())
                .filter(token -> token.length() >= SHORTEST)
                .forEach(token -> known.put(token, "the GitHub token"));
        return known;
    }

    public String redact(String text) {
        var longestFirst = known().keySet().stream()
                .sorted(Comparator.comparing(String::length).reversed())
                .toList();
        var redacted = text;
        for (var secret : longestFirst) {
            redacted = redacted.replace(secret, "***");
        }
        return redacted;
    }

    /** The variables that a repository's PASS_ENV names, less any that holds the daemon's own token. */
    public Map<String, String> passed(Settings settings) {
        var passed = new HashMap<>(environment);
        passed.keySet().retainAll(settings.valid(Setting.PASS_ENV).orElse(List.of()));
        passed.values()
                .removeIf(value ->
                        tokens.stream().flatMap(token -> token.seen().stream()).anyMatch(value::contains));
        return passed;
    }

    /** The environment of an agent, which needs its model provider's key. */
    public Map<String, String> agentEnvironment() {
        var kept = new HashMap<>(environment);
        kept.entrySet()
                .removeIf(variable ->
                        !PROVIDER_KEYS.contains(variable.getKey()) && secret(variable.getKey(), variable.getValue()));
        var virtualEnv = kept.remove("VIRTUAL_ENV");
        if (virtualEnv != null) {
            var bin = Path.of(virtualEnv, "bin");
            kept.computeIfPresent(
                    "PATH",
                    (name, path) -> Arrays.stream(path.split(":"))
                            .filter(entry -> !Path.of(entry).equals(bin))
                            .collect(joining(":")));
        }
        return kept;
    }

    /** The environment of a verify or setup command. */
    public Map<String, String> commandEnvironment() {
        var kept = agentEnvironment();
        kept.keySet().removeAll(PROVIDER_KEYS);
        return kept;
    }

    /** A path only leads to a secret, and messages must be able to name it. */
    void noteVariable(String name) {
        var value = Text.trim(environment.getOrDefault(name, ""));
        if (!name.endsWith("_FILE") && !(value.startsWith("/") && new File(value).exists())) {
            note(name, value);
        }
    }

    /** Outside a contained sandbox the host's proxy is the only way out, so it is passed on with its password. */
    private static boolean secret(String name, String value) {
        return SECRET.matcher(name).matches()
                || LEADS_TO_ONE.matcher(name).matches()
                || (URL_LOGIN.matcher(value).find() && !PROXY.matcher(name).matches());
    }

    /** One such as "postgres" is also a word that issues and code use, so it counts only beside its user. */
    private void notePassword(String name, MatchResult login) {
        var password = login.group(3);
        if (password.length() < SHORTEST
                || List.of(login.group(1), login.group(2), "password").contains(password)) {
            note(name, "//" + login.group(2) + ":" + password + "@");
        } else {
            note(name, password);
            if (password.matches("([^%]|%\\p{XDigit}{2}){1,256}")) {
                note(name, URLDecoder.decode(password.replace("+", "%2B"), UTF_8));
            }
        }
    }
}
