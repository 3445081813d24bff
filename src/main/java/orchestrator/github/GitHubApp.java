package orchestrator.github;

import io.jsonwebtoken.Jwts;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import orchestrator.config.AppKey;
import orchestrator.config.Credential;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.kohsuke.github.GHApp;
import org.kohsuke.github.GHAppInstallation;

/** A GitHub App, asked about itself with a JWT that its key signs. */
public final class GitHubApp {
    /** What the daemon does with a repository needs these, by GitHub's names for them. */
    public static final Map<String, String> PERMISSIONS = Collections.unmodifiableMap(new TreeMap<>(Map.of(
            "metadata", "read",
            "contents", "write",
            "issues", "write",
            "pull_requests", "write",
            "checks", "read",
            "statuses", "read",
            "actions", "read")));

    /** A token for one installation, and its end by our clock. */
    record Grant(String token, Instant expires, long installation) {}

    /** What the manifest flow yields. GitHub tells the key only this once. */
    public record Made(String id, String key, URI installPage) {
        @Override
        public String toString() {
            return "App " + id;
        }
    }

    private final AppKey key;
    private final Connector connector;
    private @Nullable GHApp app;
    private Credential.@Nullable AppAccount account;

    GitHubApp(AppKey key, Connector unsigned) {
        this.key = key;
        connector = unsigned.with(new Jwt());
    }

    /** GitHub takes one only for a few minutes of its own time, which its first refusal tells us. */
    private final class Jwt implements Credential {
        private volatile Duration signedAhead = Duration.ZERO;

        @Override
        public String value() {
            signedAhead = connector.pacing().githubAhead();
            long now = Instant.now().plus(signedAhead).getEpochSecond();
            return Jwts.builder()
                    .issuer(key.id())
                    .claim("iat", now - 120)
                    .claim("exp", now + 480)
                    .signWith(key.read(), Jwts.SIG.RS256)
                    .compact();
        }

        @Override
        public boolean discard(String refused) {
            return !signedAhead.isZero() || !connector.pacing().githubAhead().isZero();
        }

        @Override
        public String rateLimitKey(String value) {
            return "App " + key.id();
        }
    }

    /** Trades the code that the manifest flow ends with. */
    static Made made(Connector unsigned, String code) {
        var made = Connector.reading(() -> unsigned.library().createAppFromManifest(code));
        return new Made(Long.toString(made.getId()), made.getPem(), installPage(made));
    }

    public AppKey key() {
        return key;
    }

    public String owner() {
        return app().getOwner().getLogin();
    }

    /** Where a person installs the App, or gives it one more repository. */
    public URI installPage() {
        return installPage(app());
    }

    public boolean installedOn(String slug) {
        return installation(slug).isPresent();
    }

    /** Those of {@link #PERMISSIONS} that the repository's installation does not have. */
    public List<String> lacking(String slug) {
        var granted = installed(slug).getPermissions();
        return PERMISSIONS.keySet().stream()
                .filter(name ->
                        !Text.lower(String.valueOf(granted.get(name))).matches("admin|write|" + PERMISSIONS.get(name)))
                .toList();
    }

    /** The installation is looked up each time, since an App that is installed anew gets another. */
    Grant grant(String slug) {
        var installation = installed(slug);
        return ask(() -> {
            var token = installation.createToken().create();
            return new Grant(
                    token.getToken(),
                    token.getExpiresAt().toInstant().minus(connector.pacing().githubAhead()),
                    installation.getId());
        });
    }

    /** A JWT may not read users, so this takes a token. */
    synchronized Credential.AppAccount account(Grant grant) {
        if (account == null) {
            var login = app().getSlug() + "[bot]";
            var user = Rest.unlessRefused(() ->
                    connector.with(grant::token).get(URI.create(connector.api() + "/users/" + Rest.escape(login))));
            account = new Credential.AppAccount(
                    login, user.map(answer -> answer.json().path("id").asLong()).orElse(0L));
        }
        return account;
    }

    private GHAppInstallation installed(String slug) {
        return installation(slug)
                .orElseThrow(() -> new Unavailable("the App %s is not installed on %s. Install it at %s"
                        .formatted(app().getSlug(), slug, installPage())));
    }

    private Optional<GHAppInstallation> installation(String slug) {
        var names = slug.split("/", 2);
        var known = app();
        return ask(() ->
                Rest.unlessGone(() -> Connector.reading(() -> known.getInstallationByRepository(names[0], names[1]))));
    }

    private synchronized GHApp app() {
        if (app == null) {
            app = ask(() -> connector.library().getApp());
        }
        return app;
    }

    private static URI installPage(GHApp app) {
        return URI.create(app.getHtmlUrl() + "/installations/new");
    }

    /** No refusal is final here: a suspended App may be let in again, and what is owed must wait for that. */
    private <T> T ask(Disk.Work<T> request) {
        try {
            return Connector.reading(request);
        } catch (Refused | Unauthorized e) {
            throw new Unavailable(
                    "GitHub does not let App %s sign in: %s. Check GITHUB_APP_ID, the key in %s, and that the App is not suspended"
                            .formatted(key.id(), e.getMessage(), key.file()),
                    e);
        }
    }
}
