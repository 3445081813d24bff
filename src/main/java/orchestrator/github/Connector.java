package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.config.Token;
import orchestrator.process.Stopping;
import orchestrator.process.Tail;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.kohsuke.github.connector.GitHubConnector;
import org.kohsuke.github.connector.GitHubConnectorRequest;
import org.kohsuke.github.connector.GitHubConnectorResponse;

/**
 * Every request of one token goes through here. GETs are conditional, each request has a deadline, and a write is
 * sent once: when its answer is lost the caller hears Unavailable, and must look before it sends again.
 */
public final class Connector implements GitHubConnector {
    private static final Duration DEADLINE = Duration.ofSeconds(30);
    private static final int MAX_REDIRECTS = 3;
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Threads.IO)
            .build();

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

    private final URI api;
    private final Token token;
    private final Pacing pacing;
    private final ResponseCache cache = new ResponseCache();

    public Connector(URI api, Token token, Clock clock) {
        this.api = api;
        this.token = token;
        pacing = new Pacing(clock, "api.github.com".equalsIgnoreCase(api.getHost()));
    }

    public Pacing pacing() {
        return pacing;
    }

    URI api() {
        return api;
    }

    /** Throws Refused for a plain no, and Unavailable for everything that may pass. */
    Answer send(String method, URI first, byte[] body) {
        var uri = first;
        for (int hops = 0; ; hops++) {
            var cached = method.equals("GET") ? cache.get(uri) : Optional.<ResponseCache.Entry>empty();
            var response = exchange(method, uri, body, cached);
            int status = response.statusCode();
            if (status == 304 && cached.isPresent()) {
                return new Answer(uri, 200, cached.get().etag, cached.get().link, cached.get()::body, Optional.empty());
            }
            var moved =
                    response.headers().firstValue("Location").map(uri::resolve).filter(this::isApi);
            // Clients turn a write into a GET on 301, so only 307 and 308 say that it may be sent on.
            if (moved.isEmpty()
                    || hops == MAX_REDIRECTS
                    || !(status == 307 || status == 308 || (status / 100 == 3 && method.equals("GET")))) {
                return answer(method, uri, response);
            }
            uri = moved.get();
        }
    }

    /** The tail of a file that the API hands on to another host, which never sees our token. */
    String download(URI uri) {
        var response = exchange("GET", uri, new byte[0], Optional.empty());
        var moved = response.headers().firstValue("Location").map(uri::resolve);
        if (moved.isEmpty()) {
            return response.statusCode() == 200 ? new String(response.body(), UTF_8) : "";
        }
        var tail = new Tail();
        var request = HttpRequest.newBuilder(moved.get()).build();
        var reading = HTTP.sendAsync(
                request,
                HttpResponse.BodyHandlers.ofByteArrayConsumer(chunk ->
                        chunk.ifPresent(bytes -> Disk.unchecked(() -> tail.drain(new ByteArrayInputStream(bytes))))));
        return await(request, reading).statusCode() == 200 ? tail.text() : "";
    }

    /** Failures are unchecked, because github-api sends a request again after some IOExceptions. */
    @Override
    public GitHubConnectorResponse send(GitHubConnectorRequest request) throws IOException {
        if (!isApi(URI.create(request.url().toString()))) {
            throw new Unavailable(
                    "GitHub pointed to another host: " + request.url().getHost());
        }
        var answer = send(
                request.method(),
                URI.create(request.url().toString()),
                request.hasBody() ? request.body().readAllBytes() : new byte[0]);
        return new GitHubConnectorResponse(
                request,
                answer.status,
                answer.link.map(link -> Map.of("Link", List.of(link))).orElse(Map.of())) {
            @Override
            public InputStream bodyStream() {
                return new ByteArrayInputStream(answer.body.get());
            }

            @Override
            public void close() {}
        };
    }

    private boolean isApi(URI uri) {
        return api.getScheme().equals(uri.getScheme()) && api.getAuthority().equalsIgnoreCase(uri.getAuthority());
    }

    private HttpResponse<byte[]> exchange(String method, URI uri, byte[] body, Optional<ResponseCache.Entry> cached) {
        pacing.admit(method);
        var builder = HttpRequest.newBuilder(uri)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .header("Authorization", "Bearer " + token.value())
                .header("Accept", "application/vnd.github+json")
                .header("Content-Type", "application/json")
                .header("X-GitHub-Api-Version", "2022-11-28")
                .header("User-Agent", "chipping-orchestrator");
        cached.ifPresent(entry -> builder.header("If-None-Match", entry.etag));
        var request = builder.build();
        var response = await(request, HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()));
        pacing.observe(response.statusCode(), response.headers(), response.body());
        return response;
    }

    private static <T> HttpResponse<T> await(HttpRequest request, Future<HttpResponse<T>> sending) {
        try {
            return sending.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new Unavailable(
                    "%s %s got no answer: %s"
                            .formatted(request.method(), request.uri().getPath(), requireNonNullElse(e.getCause(), e)),
                    e);
        } catch (InterruptedException e) {
            throw new Stopping(e);
        } finally {
            sending.cancel(true);
        }
    }

    private Answer answer(String method, URI uri, HttpResponse<byte[]> response) {
        int status = response.statusCode();
        var body = response.body();
        var json = Json.parse(body);
        if (status == 204 || (status / 100 == 2 && json.isContainerNode())) {
            if (method.equals("GET")) {
                cache.put(uri, response.headers(), body);
            }
            return new Answer(
                    uri,
                    status,
                    response.headers().firstValue("ETag").orElse(""),
                    response.headers().firstValue("Link"),
                    () -> body,
                    Optional.of(json));
        }
        var details = Json.items(json.path("errors"))
                .map(error -> error.isTextual()
                        ? error.asText()
                        : error.path("message").asText(error.path("code").asText()));
        var message = Text.head(
                Stream.concat(Stream.of(Json.text(json, "message")), details).collect(joining("; ")), 500);
        var said = "%s %s answered %d: %s"
                .formatted(method, uri.getPath(), status, json.isObject() ? message : "not JSON");
        // An answer that is not JSON came from something in between, not from GitHub.
        if (status / 100 == 4 && status != 401 && status != 408 && json.isObject()) {
            throw new Refused(status, said);
        }
        throw new Unavailable(said);
    }
}
