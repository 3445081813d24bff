package orchestrator.config;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Text;

/** Knows which variables are secret: keeps them from child processes, and their values out of text. */
public final class Secrets {
    static final Set<String> GITHUB_TOKEN_NAMES = Set.of(
            "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_PAT", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GIT_TOKEN");

    private static final int SHORTEST = 8;
    private static final Pattern SECRET = Pattern.compile("(?i)(.*_)?(TOKEN|KEY|SECRET|PASSWORD|PAT|CREDENTIAL)");
    private static final Pattern LEADS_TO_ONE = Pattern.compile("(?i)(.*_)?(TOKEN_FILE|CREDENTIALS|CREDENTIALS_FILE)"
            + "|.*_(KEY|SECRET|PASSWORD|CREDENTIAL)_FILE"
            + "|SSH_AUTH_SOCK|SSH_ASKPASS|GIT_ASKPASS|GIT_SSH_COMMAND|ANALYTICS_DB_URL|PGPASSWORD");
    private static final Set<String> PROVIDER_KEYS =
            Set.of("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY");

    private final Map<String, String> environment;
    private final List<Token> tokens;
    private final List<String> values;

    Secrets(Map<String, String> environment, List<Token> tokens) {
        this.environment = environment;
        this.tokens = tokens;
        values = environment.entrySet().stream()
                .filter(variable -> SECRET.matcher(variable.getKey()).matches())
                .map(variable -> Text.trim(variable.getValue()))
                .toList();
    }

    public String redact(String text) {
        var longestFirst = Stream.concat(values.stream(), tokens.stream().flatMap(token -> token.seen().stream()))
                .filter(secret -> secret.length() >= SHORTEST)
                .sorted(Comparator.comparing(String::length).reversed())
                .toList();
        var redacted = text;
        for (var secret : longestFirst) {
            redacted = redacted.replace(secret, "***");
        }
        return redacted;
    }

    /** The environment of an agent, which needs its model provider's key. */
    public Map<String, String> agentEnvironment() {
        var kept = new HashMap<>(environment);
        kept.keySet()
                .removeIf(name -> !PROVIDER_KEYS.contains(name)
                        && (SECRET.matcher(name).matches()
                                || LEADS_TO_ONE.matcher(name).matches()));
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
}
