package orchestrator.github;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Token;
import orchestrator.process.Unavailable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The token of an App's installation on one repository. It lasts an hour, and is renewed when it is used. */
final class InstallationToken implements Token {
    private static final Logger LOG = LoggerFactory.getLogger(InstallationToken.class);

    /** Longer than a git command may take, so that no token ends in the middle of a push. */
    private static final Duration MARGIN = Duration.ofMinutes(20);

    private static final Duration RETRY = Duration.ofMinutes(1);

    /** Older ones have expired or were refused, and are no secret any more. */
    private static final int REMEMBERED = 16;

    private final GitHubApp app;
    private final String slug;
    private final Clock clock;
    private final List<String> recent = new CopyOnWriteArrayList<>();
    private final Set<String> keyLines = ConcurrentHashMap.newKeySet();
    private GitHubApp.@Nullable Grant grant;
    private Instant renewAt = Instant.EPOCH;
    private volatile long installation;
    private volatile Optional<AppAccount> account = Optional.empty();

    InstallationToken(GitHubApp app, String slug, Clock clock) {
        this.app = app;
        this.slug = slug;
        this.clock = clock;
    }

    @Override
    public synchronized String value() {
        if (grant == null || !clock.instant().isBefore(renewAt)) {
            try {
                renew();
            } catch (Unavailable | UncheckedIOException e) {
                if (grant == null || !clock.instant().plus(RETRY).isBefore(grant.expires())) {
                    throw e;
                }
                LOG.warn("{}: the App's token is still good, but cannot be renewed: {}", slug, e.getMessage());
                renewAt = clock.instant().plus(RETRY);
            }
        }
        return requireNonNull(grant).token();
    }

    @Override
    public synchronized boolean discard(String refused) {
        if (grant != null && grant.token().equals(refused)) {
            grant = null;
        }
        return true;
    }

    @Override
    public String rateLimitKey(String value) {
        return "installation " + installation;
    }

    @Override
    public Optional<AppAccount> app() {
        return account;
    }

    @Override
    public void check() {
        app.key().read();
        keyLines.addAll(app.key().lines());
    }

    @Override
    public Path file() {
        return app.key().file();
    }

    @Override
    public Set<String> seen() {
        return Stream.concat(recent.stream(), keyLines.stream()).collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return "the key of App " + app.key().id() + " in " + file();
    }

    private void renew() {
        check();
        var fresh = app.grant(slug);
        recent.add(fresh.token());
        if (recent.size() > REMEMBERED) {
            recent.remove(0);
        }
        account = Optional.of(app.account(fresh));
        installation = fresh.installation();
        var halfItsLife = Duration.between(clock.instant(), fresh.expires()).dividedBy(2);
        renewAt = fresh.expires().minus(Collections.min(List.of(MARGIN, halfItsLife)));
        grant = fresh;
    }
}
