package orchestrator.config;

import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Every setting, with its type and default. docs/configuration.md says what each means.
 *
 * @param fallback the default as a person would write it; blank where it is none or derived from others
 * @param perRepository whether a repository's own .env may set it
 */
public record Setting<T>(String name, String fallback, Kind<T> kind, boolean perRepository) {
    private static final List<Setting<?>> ALL = new ArrayList<>();

    public static final Setting<List<String>> ALLOWED_ISSUE_AUTHORS =
            repository("ALLOWED_ISSUE_AUTHORS", "", Kind.LOGINS);
    static final Setting<List<String>> HITL_HANDLE = repository("HITL_HANDLE", "", Kind.LOGINS);
    public static final Setting<Pickups> PICKUP = repository("PICKUP", "new", Kind.oneOf(Pickups.class));
    public static final Setting<Optional<String>> GITHUB_APP_ID =
            repository("GITHUB_APP_ID", "", Kind.APP_ID.optional());
    public static final Setting<String> GITHUB_APP_KEY_FILE = repository("GITHUB_APP_KEY_FILE", "", Kind.TEXT);
    public static final Setting<List<String>> FORMER_LOGIN = repository("FORMER_LOGIN", "", Kind.LOGINS);
    public static final Setting<String> ORCHESTRATOR_TOKEN_FILE = host("ORCHESTRATOR_TOKEN_FILE", "", Kind.TEXT);
    public static final Setting<Boolean> ORCHESTRATOR_SKIP_DOTENV =
            host("ORCHESTRATOR_SKIP_DOTENV", "off", Kind.SWITCH);
    public static final Setting<URI> GITHUB_API_URL = host("GITHUB_API_URL", "https://api.github.com", Kind.URL);
    public static final Setting<URI> GITHUB_SERVER_URL = host("GITHUB_SERVER_URL", "https://github.com", Kind.URL);

    public static final Setting<String> REPOS = host("REPOS", "", Kind.TEXT);
    static final Setting<String> REPO = host("REPO", "", Kind.TEXT);
    static final Setting<String> TARGET_REPO_ROOT = host("TARGET_REPO_ROOT", "", Kind.TEXT);
    static final Setting<String> BASE_BRANCH = host("BASE_BRANCH", "main", Kind.TEXT);
    static final Setting<String> REMOTE_NAME = host("REMOTE_NAME", "origin", Kind.TEXT);
    static final Setting<String> WORKTREES_DIR = host("WORKTREES_DIR", "", Kind.TEXT);
    public static final Setting<String> ORCHESTRATOR_BASE_BRANCH = host("ORCHESTRATOR_BASE_BRANCH", "main", Kind.TEXT);

    public static final Setting<AgentSpec> DEV_AGENT = repository("DEV_AGENT", "claude", Kind.AGENT);
    public static final Setting<AgentSpec> REVIEW_AGENT = repository("REVIEW_AGENT", "codex", Kind.AGENT);
    public static final Setting<AgentSpec> DECOMPOSE_AGENT = repository("DECOMPOSE_AGENT", "claude", Kind.AGENT);
    public static final Setting<Map<String, AgentSpec>> AGENT_PROFILES =
            repository("AGENT_PROFILES", "", Kind.PROFILES);
    public static final Setting<String> EXTRA_INSTRUCTIONS = repository("EXTRA_INSTRUCTIONS", "", Kind.TEXT);
    public static final Setting<String> CLAUDE_BIN = host("CLAUDE_BIN", "claude", Kind.TEXT);
    public static final Setting<String> CODEX_BIN = host("CODEX_BIN", "codex", Kind.TEXT);
    public static final Setting<String> AGY_BIN = host("AGY_BIN", "agy", Kind.TEXT);
    public static final Setting<Confinement> AGENT_SANDBOX = repository("AGENT_SANDBOX", "on", Confinement.KIND);
    public static final Setting<List<String>> SANDBOX_READ = repository("SANDBOX_READ", "", Confinement.PATHS);
    public static final Setting<List<String>> SANDBOX_WRITE = repository("SANDBOX_WRITE", "", Confinement.PATHS);
    public static final Setting<List<ListedHost>> SANDBOX_HOSTS = repository("SANDBOX_HOSTS", "", ListedHost.KIND);
    public static final Setting<Confinement.Reach> SANDBOX_NETWORK =
            repository("SANDBOX_NETWORK", "public", Kind.oneOf(Confinement.Reach.class));
    public static final Setting<List<String>> PASS_ENV = repository("PASS_ENV", "", Confinement.VARIABLES);
    public static final Setting<String> AGENT_GIT_NAME = host("AGENT_GIT_NAME", "chipping-orchestrator", Kind.TEXT);
    public static final Setting<String> AGENT_GIT_EMAIL =
            host("AGENT_GIT_EMAIL", "chipping-orchestrator@users.noreply.github.com", Kind.TEXT);
    public static final Setting<Duration> AGENT_TIMEOUT = host("AGENT_TIMEOUT", "1800", Kind.SECONDS);
    static final Setting<Optional<Duration>> REVIEW_TIMEOUT = host("REVIEW_TIMEOUT", "", Kind.SECONDS.optional());
    public static final Setting<Duration> AGENT_STALL_TIMEOUT =
            host("AGENT_STALL_TIMEOUT", "1200", Kind.SECONDS_OR_ZERO);

    public static final Setting<Duration> POLL_INTERVAL = host("POLL_INTERVAL", "60", Kind.SECONDS);
    public static final Setting<Duration> WATCH_INTERVAL = host("WATCH_INTERVAL", "5", Kind.SECONDS_OR_ZERO);
    public static final Setting<Duration> SHUTDOWN_GRACE_SECONDS =
            host("SHUTDOWN_GRACE_SECONDS", "30", Kind.AT_LEAST_ONE.map(Duration::ofSeconds));
    public static final Setting<Integer> CLOSED_ISSUE_SWEEP_EVERY_N_TICKS =
            host("CLOSED_ISSUE_SWEEP_EVERY_N_TICKS", "1", Kind.AT_LEAST_ONE);
    public static final Setting<Integer> DEPENDENCY_POLL_EVERY_N_TICKS =
            host("DEPENDENCY_POLL_EVERY_N_TICKS", "5", Kind.POSITIVE);
    static final Setting<Integer> MAX_PARALLEL_ISSUES_PER_REPO =
            host("MAX_PARALLEL_ISSUES_PER_REPO", "1", Kind.POSITIVE);
    public static final Setting<Integer> MAX_PARALLEL_ISSUES_GLOBAL =
            host("MAX_PARALLEL_ISSUES_GLOBAL", "3", Kind.POSITIVE);

    public static final Setting<Integer> MAX_REVIEW_ROUNDS = host("MAX_REVIEW_ROUNDS", "3", Kind.INTEGER);
    public static final Setting<Integer> MAX_CONFLICT_ROUNDS = host("MAX_CONFLICT_ROUNDS", "3", Kind.INTEGER);
    public static final Setting<Integer> MAX_CHECK_FIX_ROUNDS = host("MAX_CHECK_FIX_ROUNDS", "3", Kind.NON_NEGATIVE);
    public static final Setting<Integer> MAX_RETRIES_PER_DAY = host("MAX_RETRIES_PER_DAY", "3", Kind.INTEGER);
    public static final Setting<Integer> MAX_AGENT_RUNS_PER_ISSUE =
            host("MAX_AGENT_RUNS_PER_ISSUE", "50", Kind.NON_NEGATIVE);
    public static final Setting<Optional<BigDecimal>> MAX_COST_PER_ISSUE_USD =
            host("MAX_COST_PER_ISSUE_USD", "", Kind.CAP);
    public static final Setting<Optional<BigDecimal>> MAX_COST_PER_DAY_USD = host("MAX_COST_PER_DAY_USD", "", Kind.CAP);
    public static final Setting<String> PRICES_FILE = host("PRICES_FILE", "", Kind.TEXT);
    public static final Setting<Integer> DEV_SESSION_MAX_RESUMES = host("DEV_SESSION_MAX_RESUMES", "10", Kind.INTEGER);
    public static final Setting<Integer> MAX_ADDED_LINES = repository("MAX_ADDED_LINES", "4000", Kind.POSITIVE);

    public static final Setting<Duration> IN_REVIEW_DEBOUNCE_SECONDS =
            host("IN_REVIEW_DEBOUNCE_SECONDS", "600", Kind.SECONDS_OR_ZERO);
    public static final Setting<Refreshes> BASE_REFRESH =
            repository("BASE_REFRESH", "needed", Kind.oneOf(Refreshes.class));
    public static final Setting<List<String>> REVIEW_BOTS = repository("REVIEW_BOTS", "", Kind.LOGINS);
    public static final Setting<Integer> MAX_REVIEW_BOT_ROUNDS =
            repository("MAX_REVIEW_BOT_ROUNDS", "2", Kind.NON_NEGATIVE);
    public static final Setting<Boolean> DECOMPOSE = host("DECOMPOSE", "on", Kind.SWITCH);
    public static final Setting<Boolean> SQUASH_ON_APPROVAL = host("SQUASH_ON_APPROVAL", "on", Kind.SWITCH);
    public static final Setting<Boolean> PROGRESS_COMMENTS = repository("PROGRESS_COMMENTS", "off", Kind.SWITCH);
    public static final Setting<Boolean> SIGN_OFF = repository("SIGN_OFF", "off", Kind.SWITCH);
    public static final Setting<String> SIGNING_KEY = repository("SIGNING_KEY", "", Kind.TEXT);
    public static final Setting<Boolean> PR_REF_IN_SUBJECT = host("PR_REF_IN_SUBJECT", "on", Kind.SWITCH);
    public static final Setting<Boolean> EXPOSE_TRACKED_REPOS = host("EXPOSE_TRACKED_REPOS", "on", Kind.SWITCH);
    public static final Setting<Strictness> WORKFLOW_TRANSITION_GUARD =
            host("WORKFLOW_TRANSITION_GUARD", "warn", Kind.oneOf(Strictness.class));
    public static final Setting<List<String>> SETUP_COMMANDS = repository("SETUP_COMMANDS", "", Kind.COMMANDS);
    public static final Setting<List<String>> VERIFY_COMMANDS = repository("VERIFY_COMMANDS", "", Kind.COMMANDS);
    public static final Setting<Duration> VERIFY_TIMEOUT = repository("VERIFY_TIMEOUT", "600", Kind.SECONDS);
    public static final Setting<List<String>> IGNORED_CHECKS = repository("IGNORED_CHECKS", "", Kind.NAMES);

    public static final Setting<Duration> TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS =
            host("TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS", "86400", Kind.SECONDS);
    public static final Setting<Optional<Window>> TERMINAL_ARTIFACT_CLEANUP_WINDOW =
            host("TERMINAL_ARTIFACT_CLEANUP_WINDOW", "", Kind.WINDOW.optional());
    public static final Setting<Optional<ZoneId>> TERMINAL_ARTIFACT_CLEANUP_TIMEZONE =
            host("TERMINAL_ARTIFACT_CLEANUP_TIMEZONE", "", Kind.ZONE.optional());
    public static final Setting<Boolean> TERMINAL_ARTIFACT_CLEANUP_KEEP_IGNORED =
            host("TERMINAL_ARTIFACT_CLEANUP_KEEP_IGNORED", "off", Kind.SWITCH);

    static final Setting<String> LOG_DIR = host("LOG_DIR", "", Kind.TEXT);
    public static final Setting<String> EVENT_LOG_PATH = host("EVENT_LOG_PATH", "", Kind.TEXT);
    public static final Setting<String> ANALYTICS_LOG_PATH = host("ANALYTICS_LOG_PATH", "", Kind.TEXT);
    public static final Setting<Integer> ANALYTICS_RETENTION_DAYS =
            host("ANALYTICS_RETENTION_DAYS", "90", Kind.INTEGER);
    public static final Setting<String> TRAJECTORY_LOG_PATH = host("TRAJECTORY_LOG_PATH", "", Kind.TEXT);
    public static final Setting<Integer> TRAJECTORY_RETENTION_DAYS =
            host("TRAJECTORY_RETENTION_DAYS", "90", Kind.INTEGER);
    public static final Setting<Boolean> TRACK_SKILL_TRIGGERS = host("TRACK_SKILL_TRIGGERS", "off", Kind.SWITCH);
    public static final Setting<String> ANALYTICS_DB_URL = host("ANALYTICS_DB_URL", "", Kind.TEXT);
    public static final Setting<String> DASHBOARD_PASSWORD = host("DASHBOARD_PASSWORD", "", Kind.TEXT);

    public static final Setting<String> CLUSTER_DB_URL = host("CLUSTER_DB_URL", "", Kind.TEXT);
    public static final Setting<String> CLUSTER_HOST_NAME = host("CLUSTER_HOST_NAME", "", Kind.SHORT_NAME);
    public static final Setting<String> CLUSTER_AGENT_ACCOUNT =
            host("CLUSTER_AGENT_ACCOUNT", "shared", Kind.SHORT_NAME);
    public static final Setting<Duration> CLUSTER_TAKEOVER_SECONDS =
            host("CLUSTER_TAKEOVER_SECONDS", "50", Kind.FIVE_SECONDS_OR_MORE);
    public static final Setting<Duration> CLUSTER_RETURN_SECONDS =
            host("CLUSTER_RETURN_SECONDS", "600", Kind.SECONDS_OR_ZERO);
    public static final Setting<Optional<InetSocketAddress>> METRICS_ADDRESS =
            host("METRICS_ADDRESS", "", Kind.LISTENING.optional());

    /** Which of the trusted authors' issues are started with no command and no label. */
    public enum Pickups {
        NEW,
        ALL,
        ASKED
    }

    /** When a pull request is rebased onto its moving base. */
    public enum Refreshes {
        NEEDED,
        ALWAYS
    }

    /** What happens on a label move that the transition table does not have. */
    public enum Strictness {
        OFF,
        WARN,
        ENFORCE
    }

    public static List<Setting<?>> all() {
        return Collections.unmodifiableList(ALL);
    }

    static Optional<Setting<?>> named(String name) {
        return ALL.stream()
                .filter(setting -> setting.name.equalsIgnoreCase(name))
                .findFirst();
    }

    /** A setting's name in its own letter case; any other name as it is. */
    static String spelling(String name) {
        return named(name).map(Setting::name).orElse(name);
    }

    private static <T> Setting<T> host(String name, String fallback, Kind<T> kind) {
        return listed(new Setting<>(name, fallback, kind, false));
    }

    private static <T> Setting<T> repository(String name, String fallback, Kind<T> kind) {
        return listed(new Setting<>(name, fallback, kind, true));
    }

    private static <T> Setting<T> listed(Setting<T> setting) {
        ALL.add(setting);
        return setting;
    }
}
