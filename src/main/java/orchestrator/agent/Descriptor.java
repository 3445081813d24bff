package orchestrator.agent;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import orchestrator.config.AgentSpec;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.config.Secrets;
import orchestrator.config.Setting;
import orchestrator.sandbox.CliFiles;

/**
 * All that differs between backends. Other code asks this, and never which backend it has.
 *
 * @param programSetting names the CLI's program
 * @param reader builds the command line and reads the stream of one run
 * @param recorder makes the transcript of one run
 * @param files what of the user's it needs in the sandbox, and whom it talks to
 * @param loginCheck arguments with which the CLI succeeds only when it is signed in; empty when it has none
 * @param signIn what a person does to sign it in, as Markdown
 */
public record Descriptor(
        Setting<String> programSetting,
        Reader reader,
        BiFunction<Request, Configuration, Recorder> recorder,
        CliFiles files,
        List<String> loginCheck,
        String signIn,
        Set<Quirk> quirks) {
    /** Behaviour that the workflow has to allow for. */
    public enum Quirk {
        /** A resumed run reports the tokens of its whole session. */
        COUNTS_WHOLE_SESSION,
        /** It gives the end of a usage limit without the seconds. */
        ROUNDS_RESET_DOWN,
        /** A session that hit the quota keeps failing after the reset. */
        QUOTA_ENDS_SESSION
    }

    interface Reader {
        /** The folder is where the CLI will keep this run's session. */
        Cli open(Request request, Path scratchFile, Path folder, Secrets secrets);
    }

    private static final Descriptor CLAUDE = new Descriptor(
            Setting.CLAUDE_BIN,
            (request, scratchFile, folder, secrets) -> new Claude(request, scratchFile),
            ClaudeRecorder::new,
            new CliFiles(
                    ".claude",
                    Optional.of("CLAUDE_CONFIG_DIR"),
                    ".credentials.json",
                    Optional.of("CLAUDE_SECURESTORAGE_CONFIG_DIR"),
                    List.of(
                            "settings.json",
                            "CLAUDE.md",
                            "rules",
                            "skills",
                            "agents",
                            "commands",
                            "hooks",
                            "plugins",
                            "output-styles",
                            "*.sh",
                            "local"),
                    Optional.of(".claude.json"),
                    List.of("projects"),
                    Descriptor::claudeHosts),
            List.of("auth", "status"),
            "run `claude` and `/login`, or set `ANTHROPIC_API_KEY`",
            Set.of());

    private static final Descriptor CODEX = new Descriptor(
            Setting.CODEX_BIN,
            (request, scratchFile, folder, secrets) -> new Codex(request, scratchFile, folder),
            CodexRecorder::new,
            new CliFiles(
                    ".codex",
                    Optional.of("CODEX_HOME"),
                    "auth.json",
                    Optional.empty(),
                    List.of(
                            "config.toml",
                            "AGENTS.md",
                            "AGENTS.override.md",
                            "rules",
                            "skills/*",
                            "agents",
                            "prompts",
                            "hooks.json",
                            "*.config.toml",
                            "packages",
                            "../.agents/skills"),
                    Optional.empty(),
                    List.of("sessions"),
                    environment -> List.of("api.openai.com", "chatgpt.com", "auth.openai.com")),
            List.of("login", "status"),
            "run `codex login`, or set `CODEX_API_KEY`",
            Set.of(Quirk.COUNTS_WHOLE_SESSION, Quirk.ROUNDS_RESET_DOWN));

    private static final Descriptor AGY = new Descriptor(
            Setting.AGY_BIN,
            (request, scratchFile, folder, secrets) -> new Agy(request, scratchFile, secrets::redact),
            AgyRecorder::new,
            new CliFiles(
                    ".gemini",
                    Optional.empty(),
                    "antigravity-cli/antigravity-oauth-token",
                    Optional.empty(),
                    List.of("antigravity-cli/settings.json", "antigravity-cli/skills", "GEMINI.md", "config", "skills"),
                    Optional.empty(),
                    List.of("antigravity-cli/conversations", "antigravity-cli/brain"),
                    environment -> Stream.of(
                                    "cloudcode-pa", "daily-cloudcode-pa", "generativelanguage", "oauth2", "www")
                            .map(name -> name + ".googleapis.com")
                            .toList()),
            List.of(),
            "run `agy` and sign in",
            Set.of(Quirk.QUOTA_ENDS_SESSION));

    public static Descriptor of(Backend backend) {
        return switch (backend) {
            case CLAUDE -> CLAUDE;
            case CODEX -> CODEX;
            case AGY -> AGY;
        };
    }

    public static Descriptor of(AgentSpec spec) {
        return of(spec.backend());
    }

    public boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    /** A path, or a name to look for on PATH. */
    public String program(Host host) {
        var named = host.settings().get(programSetting);
        return named.contains("/") ? host.path(named).toString() : named;
    }

    private static List<String> claudeHosts(Map<String, String> environment) {
        if (environment.containsKey("CLAUDE_CODE_USE_BEDROCK")) {
            var region = environment.getOrDefault("AWS_REGION", "us-east-1");
            return Stream.of("bedrock-runtime", "bedrock", "sts")
                    .map(service -> service + "." + region + ".amazonaws.com")
                    .toList();
        }
        if (environment.containsKey("CLAUDE_CODE_USE_VERTEX")) {
            var region = environment.getOrDefault("CLOUD_ML_REGION", "us-east5");
            return List.of(region + "-aiplatform.googleapis.com", "aiplatform.googleapis.com", "oauth2.googleapis.com");
        }
        return List.of("api.anthropic.com", "platform.claude.com");
    }
}
