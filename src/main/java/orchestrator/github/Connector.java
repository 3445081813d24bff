package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.config.Credential;
import orchestrator.config.Network;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.kohsuke.github.GHException;
import org.kohsuke.github.GitHub;
import org.kohsuke.github.GitHubBuilder;
import org.kohsuke.github.connector.GitHubConnector;
import org.kohsuke.github.connector.GitHubConnectorRequest;
import org.kohsuke.github.connector.GitHubConnectorResponse;

/**
 * Every request of one token goes through here. GETs are conditional, each request has a deadline, and a write is
 * sent once: when its answer is lost the caller hears Unavailable, and must look before it sends again.
 */
public final class Connector implements GitHubConnector {
    private static final int MAX_REDIRECTS = 3;
    private static final int MAX_TOKENS = 256;
    private static final byte[] NO_BODY = {};

    /**
     * A successful answer. A 304 comes up as the cached answer.
     *
     * @param uri where it came from, after redirects
     */
    record Answer(
            URI uri, int status, String etag, Optional<String> link, Supplier<byte[]> body, Optional<JsonNode> parsed) {
        JsonNode json() {
            return parsed.orElseGet(() -> Json.parse(body.get()));
        }
    }

    private record Owner(String token, Author account) {}

    private final URI api;
    private final Credential token;
    private final Http http;
    private final Clock clock;
    private final ResponseCache cache;

    /** By token or by installation, so that a new token is held to the limits of the old only where GitHub does so. The least used go first. */
    private final Map<String, Pacing> pacings;

    private volatile Pacing pacing;
    private volatile @Nullable Owner owner;
    private volatile OtherHosts others = OtherHosts.NONE;

    public Connector(URI api, Credential token, Clock clock) {
        this(api, token, clock, Network.DIRECT);
    }

    Connector(URI api, Credential token, Clock clock, Network network) {
        this(api, token, clock, new Http(network), new ResponseCache(), new LinkedHashMap<>(16, 0.75f, true));
    }

    private Connector(
            URI api, Credential token, Clock clock, Http http, ResponseCache cache, Map<String, Pacing> pacings) {
        this.http = http;
        this.api = api;
        this.token = token;
        this.clock = clock;
        this.cache = cache;
        this.pacings = pacings;
        pacing = new Pacing(clock, api);
    }

    /** A connector for another repository's token. The two share one cache, and one rate limit while their tokens are equal. */
    public Connector with(Credential other) {
        return new Connector(api, other, clock, http, cache, pacings);
    }

    ResponseCache cache() {
        return cache;
    }

    Connector sharedWith(OtherHosts hosts) {
        others = hosts;
        return this;
    }

    /** The limits of the token that was last used. */
    public Pacing pacing() {
        return pacing;
    }

    URI api() {
        return api;
    }

    URI graphql() {
        return URI.create(api.toString().replaceFirst("/v3$", "") + "/graphql");
    }

    Clock clock() {
        return clock;
    }

    /** github-api, sending through this connector. */
    GitHub library() {
        // The connector signs each request; github-api only needs to know that it is not anonymous.
        return reading(() -> new GitHubBuilder()
                .withEndpoint(api.toString())
                .withConnector(this)
                .withAuthorizationProvider(() -> "")
                .build());
    }

    /** A call of github-api, with its own failures as ours. */
    static <T> T reading(Disk.Work<T> request) {
        try {
            return request.call();
        } catch (IOException | GHException e) {
            throw new Unavailable("GitHub's answer could not be read: " + e.getMessage(), e);
        }
    }

    /** Asks whose token it is. From then on, a token that replaces it is used only if it is the same account's. */
    Author account() {
        return checkedOwner(token.value()).account;
    }

    Answer get(URI uri) {
        return send("GET", uri, NO_BODY, moved -> true, Abridgement.NONE);
    }

    /**
     * Throws Refused for a plain no, and Unavailable for everything that may pass.
     *
     * @param follow whether a redirect leads to the same thing; otherwise that thing is gone
     */
    Answer send(String method, URI uri, byte[] body, Predicate<URI> follow, Abridgement kept) {
        return signed(value -> send(value, method, uri, body, follow, kept));
    }

    /** The telling part of a job's log, which the API hands on to another host, which never sees our token. */
    String download(URI uri) {
        var response =
                signed(value -> exchange(value, request("GET", uri, NO_BODY), Optional.empty(), Abridgement.NONE));
        return location(response)
                .map(http::jobLog)
                .orElseGet(() -> response.statusCode() == 200 ? JobLog.excerpt(response.body()) : "");
    }

    /** An answer with its texts in HTML too. It is not cached, since the signed addresses in it soon expire. */
    JsonNode rendered(URI uri) {
        var request = request("GET", uri, NO_BODY).setHeader("Accept", "application/vnd.github.full+json");
        return checked(
                "GET", uri, signed(value -> exchange(value, request.copy(), Optional.empty(), Abridgement.NONE)));
    }

    /** A request that carries no token. */
    HttpResponse<byte[]> unsigned(URI uri, int maxBytes) {
        return http.send(HttpRequest.newBuilder(uri).build(), maxBytes);
    }

    /** Failures are unchecked, because github-api sends a request again after some IOExceptions. */
    @Override
    public GitHubConnectorResponse send(GitHubConnectorRequest request) throws IOException {
        var uri = URI.create(request.url().toString());
        if (!isApi(uri)) {
            throw new Unavailable("GitHub pointed to another host: " + uri.getHost());
        }
        var answer = send(
                request.method(),
                uri,
                request.hasBody() ? request.body().readAllBytes() : NO_BODY,
                moved -> true,
                Abridgement.of(request.method(), uri, Abridgement.NONE));
        return new GitHubConnectorResponse(
                request,
                answer.status,
                Rest.onwardLink(answer)
                        .map(link -> Map.of("Link", List.of(link)))
                        .orElse(Map.of())) {
            @Override
            public InputStream bodyStream() {
                return new ByteArrayInputStream(answer.body.get());
            }

            @Override
            public void close() {}
        };
    }

    boolean isApi(URI uri) {
        return api.getScheme().equals(uri.getScheme()) && api.getAuthority().equalsIgnoreCase(uri.getAuthority());
    }

    /** A 401 means that nothing was done, so even a write may be sent again with a newer token. */
    private <T> T signed(Function<String, T> request) {
        var value = credentials();
        try {
            return request.apply(value);
        } catch (Unauthorized e) {
            if (!token.discard(value)) {
                throw e;
            }
            return request.apply(credentials());
        }
    }

    private String credentials() {
        var value = token.value();
        var known = owner;
        return known == null || known.token.equals(value) ? value : checkedOwner(value).token;
    }

    /** Under another account our pinned comments would be a stranger's, and every issue would start over. */
    private Owner checkedOwner(String value) {
        var found = new Owner(
                value,
                token.app().map(app -> new Author(app.login(), true, app.id())).orElseGet(() -> whoHas(value)));
        var known = owner;
        if (known != null && !known.account.sameAccount(found.account)) {
            throw new Unavailable(
                    "%s now belongs to %s, but the work under way is recorded by %s. Put back a token of that account"
                            .formatted(token, found.account.login(), known.account.login()));
        }
        owner = found;
        return found;
    }

    private Author whoHas(String value) {
        try {
            var user = send(value, "GET", URI.create(api + "/user"), NO_BODY, moved -> true, Abridgement.NONE)
                    .json();
            return new Author(
                    user.required("login").asText(), false, user.path("id").asLong());
        } catch (Refused notAUser) {
            return appBehind(value)
                    .orElseThrow(() -> new Unavailable(
                            "GitHub does not say whose token this is: " + notAUser.getMessage(), notAUser));
        }
    }

    /** An app's installation token may not read /user, but GraphQL names its account. */
    private Optional<Author> appBehind(String value) {
        var query = "{\"query\":\"{viewer{login}}\"}".getBytes(UTF_8);
        return Rest.unlessRefused(() -> send(value, "POST", graphql(), query, moved -> false, Abridgement.NONE))
                .map(answer -> Json.text(answer.json().path("data").path("viewer"), "login"))
                .filter(login -> !login.isEmpty())
                .map(login -> new Author(login.replace("[bot]", "") + "[bot]", true));
    }

    private Answer send(String value, String method, URI first, byte[] body, Predicate<URI> follow, Abridgement kept) {
        var uri = first;
        for (int hops = 0; ; hops++) {
            var cached = method.equals("GET") ? cache.get(kept.key(uri)) : Optional.<CachedAnswer>empty();
            var response = exchange(value, request(method, uri, body), cached, kept);
            int status = response.statusCode();
            if (status == 304 && cached.isPresent()) {
                var link = response.headers()
                        .firstValue("Link")
                        .or(() -> cached.get().link());
                return new Answer(uri, 200, cached.get().etag(), link, cached.get()::body, Optional.empty());
            }
            var moved = location(response).filter(this::isApi);
            if (moved.isPresent() && !follow.test(moved.get())) {
                throw new Refused(410, uri.getPath() + " has moved to another repository");
            }
            // Clients turn a write into a GET on 301, so only 307 and 308 say that it may be sent on.
            if (moved.isEmpty() || hops == MAX_REDIRECTS || !(status == 307 || status == 308 || method.equals("GET"))) {
                return answer(method, uri, response, kept);
            }
            uri = moved.get();
        }
    }

    static Optional<URI> location(HttpResponse<?> response) {
        return response.headers()
                .firstValue("Location")
                .filter(place -> response.statusCode() / 100 == 3)
                .map(response.uri()::resolve);
    }

    private static HttpRequest.Builder request(String method, URI uri, byte[] body) {
        return HttpRequest.newBuilder(uri)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .header("Accept", "application/vnd.github+json")
                .header("Content-Type", "application/json")
                .header("X-GitHub-Api-Version", "2022-11-28")
                .header("User-Agent", "chipping-orchestrator");
    }

    private HttpResponse<byte[]> exchange(
            String value, HttpRequest.Builder request, Optional<CachedAnswer> cached, Abridgement kept) {
        if (!value.isEmpty()) {
            request.header("Authorization", "Bearer " + value);
        }
        cached.ifPresent(known ->
                request.header("If-None-Match", known.etagFor(request.build().headers())));
        var built = request.build();
        var method = built.method();
        var response = pacingOf(token.rateLimitKey(value))
                .sharedWith(others, spender(value))
                .send(method, method.equals("GET") ? () -> {} : others::beforeWrite, () -> http.send(built, kept));
        if (response.statusCode() == 401) {
            throw new Unauthorized(said(method, built.uri(), 401, Json.parse(response.body())));
        }
        return response;
    }

    /** An App has budgets for each installation, and a person one for all their tokens. */
    private String spender(String value) {
        var known = owner;
        return known == null
                ? ""
                : known.account.bot() && !token.rateLimitKey(value).equals(value)
                        ? token.rateLimitKey(value)
                        : known.account.login();
    }

    private Pacing pacingOf(String key) {
        synchronized (pacings) {
            pacing = pacings.computeIfAbsent(key, unknown -> new Pacing(clock, api));
            if (pacings.size() > MAX_TOKENS) {
                pacings.remove(pacings.keySet().iterator().next());
            }
            return pacing;
        }
    }

    private Answer answer(String method, URI uri, HttpResponse<byte[]> response, Abridgement kept) {
        var json = checked(method, uri, response);
        var body = response.body();
        if (method.equals("GET")) {
            cache.put(kept.key(uri), response);
        }
        return new Answer(
                uri,
                response.statusCode(),
                response.headers().firstValue("ETag").orElse(""),
                response.headers().firstValue("Link"),
                () -> body,
                Optional.of(json));
    }

    /** The JSON of a successful answer. Any other is thrown. */
    private static JsonNode checked(String method, URI uri, HttpResponse<byte[]> response) {
        int status = response.statusCode();
        var json = Json.parse(response.body());
        if (status == 204 || (status / 100 == 2 && json.isContainerNode())) {
            return json;
        }
        var said = said(method, uri, status, json);
        // An answer that is not JSON came from something in between, not from GitHub.
        if (status / 100 == 4 && status != 408 && json.isObject()) {
            throw new Refused(status, said);
        }
        throw new Unavailable(said);
    }

    private static String said(String method, URI uri, int status, JsonNode json) {
        var details = Json.items(json.path("errors"))
                .map(error -> error.isTextual()
                        ? error.asText()
                        : error.path("message").asText(error.path("code").asText()));
        var message = Text.head(
                Stream.concat(Stream.of(Json.text(json, "message")), details).collect(joining("; ")), 500);
        return "%s %s answered %d: %s".formatted(method, uri.getPath(), status, json.isObject() ? message : "not JSON");
    }
}
