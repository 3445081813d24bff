package orchestrator.github;

import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import orchestrator.config.AppKey;
import orchestrator.config.Credential;
import orchestrator.config.Host;
import orchestrator.config.Network;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.config.Target;
import orchestrator.config.Token;
import orchestrator.text.Json;

/** The GitHub that this host talks to. Its connections share one cache, and a rate limit where GitHub does. */
public final class GitHubServer {
    /** What kind of account has a login. */
    public enum AccountKind {
        USER,
        ORGANIZATION,
        /** There is none, or it is shown only to those who are signed in. */
        UNKNOWN
    }

    private final Host host;
    private final Clock clock;
    private final Connector unsigned;
    private final Map<AppKey, GitHubApp> apps = new ConcurrentHashMap<>();
    private final Map<Credential, Connector> connectors = new ConcurrentHashMap<>();

    /** Asks nothing yet. */
    public GitHubServer(Host host, Clock clock) {
        this.host = host;
        this.clock = clock;
        // A bad setting stops the start before any request, but only once all of them have been found.
        var api = host.settings().valid(Setting.GITHUB_API_URL).orElse(URI.create("http://invalid"));
        unsigned = new Connector(api, () -> "", clock, Network.of(host.environment()));
    }

    /** From now on answers are kept in this folder too, and those of earlier runs are used. */
    public void cacheIn(Path folder) {
        unsigned.cache().keepIn(folder);
    }

    /** The App's token where the target's settings name an App, and otherwise the one that it has. */
    public Token tokenFor(Target target) {
        return appOf(target.settings())
                .<Token>map(app -> new InstallationToken(app, target.slug(), clock))
                .orElse(target.token());
    }

    public Optional<GitHubApp> appOf(Settings settings) {
        return AppKey.of(host, settings).map(key -> apps.computeIfAbsent(key, same -> new GitHubApp(key, unsigned)));
    }

    /** Ends the manifest flow. */
    public GitHubApp.Made makeApp(String code) {
        return GitHubApp.made(unsigned, code);
    }

    /** The predicate says whether a comment's text is an issue's pinned state. */
    public GitHubRepository repository(Target target, Predicate<String> pinned) {
        return repository(target, pinned, OtherHosts.NONE);
    }

    public GitHubRepository repository(Target target, Predicate<String> pinned, OtherHosts others) {
        return new GitHubRepository(
                        connectors
                                .computeIfAbsent(target.token(), unsigned::with)
                                .sharedWith(others),
                        target.slug(),
                        new FormerAccounts(target.settings().get(Setting.FORMER_LOGIN), pinned))
                .listeningAs(target.settings());
    }

    /** The login of the account whose token it is. Throws Unavailable when the token cannot reach the repository. */
    public String loginOf(Credential token, String slug) {
        return new GitHubRepository(unsigned.with(token), slug).login();
    }

    public AccountKind kindOf(String login) {
        try {
            var user = unsigned.get(URI.create(unsigned.api() + "/users/" + Rest.escape(login)));
            return Json.text(user.json(), "type").equals("Organization") ? AccountKind.ORGANIZATION : AccountKind.USER;
        } catch (Refused | Unauthorized | RateLimited untold) {
            return AccountKind.UNKNOWN;
        }
    }
}
