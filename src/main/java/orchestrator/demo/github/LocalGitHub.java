package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import orchestrator.git.Git;
import orchestrator.process.Threads;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Json;

/** A GitHub on loopback, for the demo, the tests and the benchmark: REST with ETags, git over HTTP, and faults. */
public final class LocalGitHub implements AutoCloseable {
    private static final Pattern REST = Pattern.compile("/(?:repos/|(?=repositories/))([^/]+/[^/]+)(.*)");
    private static final Pattern GIT = Pattern.compile("/([^/]+/[^/]+)\\.git(/.*)");
    private static final Pattern JOB_LOG = Pattern.compile("/actions/jobs/(\\d+)/logs");

    /** A request with the status that it was answered with. */
    public record Served(Exchange request, int status) {}

    public volatile String token = "ghp_" + Digest.random(36);

    /** Whose token it is. */
    public volatile String tokenOwner = LocalRepository.BOT;

    public final LocalApps apps;
    public final LocalUploads uploads = new LocalUploads(this::url);
    public volatile Duration latency = Duration.ZERO;

    /** Sees each request before it is served, and may answer it with a fault. */
    public volatile Function<Exchange, Optional<Fault>> faults = request -> Optional.empty();

    /** Sees each REST read, and may have it answered from an earlier {@link LocalRepository#replica}. */
    public volatile Function<Exchange, Optional<LocalRepository>> lag = request -> Optional.empty();

    /** Hears of each request once it has had its effect, before it is answered. */
    public volatile Consumer<Served> listener = served -> {};

    /** The present login of each account that was renamed, by its first. */
    public final Map<String, String> renamedAccounts = new ConcurrentHashMap<>();

    private final Path folder;
    private final Clock clock;
    private final HttpServer server;
    private final Map<String, LocalRepository> repositories = new ConcurrentHashMap<>();

    public LocalGitHub(Path folder, Clock clock) {
        this.folder = folder;
        this.clock = clock;
        apps = new LocalApps(this, clock);
        // Without this every answer waits some 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = Disk.unchecked(
                () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128));
        server.setExecutor(Threads.IO);
        server.createContext("/", this::serve);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** A new repository with no commit yet. */
    public LocalRepository create(String slug, String base) {
        var repository = new LocalRepository(slug, base, folder.resolve(slug + ".git"), clock);
        repositories.put(slug, repository);
        repositories.put("repositories/" + repository.id, repository);
        return repository;
    }

    /** Renames the repository or hands it to another owner. The old name goes on answering, with redirects. */
    public void rename(LocalRepository repository, String slug) {
        repositories.put(slug, repository);
        repository.name = slug;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange http) throws IOException {
        try (http) {
            var headers = http.getRequestHeaders();
            var body = ("gzip".equals(headers.getFirst("Content-Encoding"))
                            ? new GZIPInputStream(http.getRequestBody())
                            : http.getRequestBody())
                    .readAllBytes();
            var query = Exchange.fields(requireNonNullElse(http.getRequestURI().getRawQuery(), ""));
            var request = new Exchange(
                    http.getRequestMethod(), http.getRequestURI().getPath(), query, new String(body, UTF_8));
            Threads.sleep(latency);
            var fault = faults.apply(request);
            var response = fault.filter(found -> !found.applied()).isPresent()
                    ? null
                    : answer(request, body, name -> requireNonNullElse(headers.getFirst(name), ""));
            response = requireNonNull(fault.map(found -> new Response(found.status(), found.headers(), found.body()))
                    .orElse(response));
            listener.accept(new Served(request, response.status()));
            if (response.status() != 0) {
                response.headers().forEach(http.getResponseHeaders()::add);
                long length = Long.parseLong(
                        response.headers().getOrDefault("Content-Length", Integer.toString(response.body().length)));
                http.sendResponseHeaders(response.status(), length == 0 ? -1 : length);
                http.getResponseBody().write(response.body());
                if (length > response.body().length) {
                    http.getResponseBody().flush();
                    throw new IOException("hanging up halfway");
                }
            }
        }
    }

    private Response answer(Exchange request, byte[] body, UnaryOperator<String> header) {
        var credentials = header.apply("Authorization").split(" ", 2);
        var given = credentials[0].equals("Basic")
                ? new String(Base64.getDecoder().decode(credentials[1]), UTF_8)
                : credentials[credentials.length - 1];
        try {
            var secret = given.replaceFirst(".*:", "");
            return uploads.answer(request, secret)
                    .or(() -> apps.answer(request, secret))
                    .orElseGet(() -> {
                        if (request.path().equals("/graphql") && request.body().contains("userContentEdits")) {
                            return edits(Json.parse(request.body()).path("variables"));
                        }
                        var actor = actor(secret, request);
                        return request.git() ? git(request, body, header) : rest(request, actor, header);
                    });
        } catch (HttpRefusal refusal) {
            return new Response(
                    refusal.status,
                    refusal.headers,
                    Json.object().put("message", refusal.getMessage()).toString());
        }
    }

    private Response edits(JsonNode variables) {
        var repository =
                requireNonNull(repositories.get(Json.text(variables, "owner") + "/" + Json.text(variables, "name")));
        return new Response(
                200,
                Map.of(),
                Payloads.edits(repository.issue(variables.path("number").asInt()))
                        .toString());
    }

    private String actor(String secret, Exchange request) {
        if (secret.equals(token)) {
            return tokenOwner;
        }
        var app = apps.behind(secret).orElseThrow(() -> new HttpRefusal(401, "Bad credentials"));
        if (request.path().equals("/user")) {
            throw new HttpRefusal(403, "Resource not accessible by integration");
        }
        var path = (request.git() ? GIT : REST).matcher(request.path());
        if (!app.installedOn.contains(repository(path, request).slug)) {
            throw HttpRefusal.notFound();
        }
        return app.account;
    }

    private Response rest(Exchange request, String actor, UnaryOperator<String> header) {
        var reply = Routes.Reply.of(Payloads.user(actor, renamedAccounts));
        if (!request.path().equals("/user")) {
            var path = REST.matcher(request.path());
            var repository = repository(path, request);
            if (request.path().startsWith("/repos/") && !path.group(1).equals(repository.name)) {
                throw HttpRefusal.moved(
                        request.write(), url("/repositories/" + repository.id + path.group(2), request.query()));
            }
            var shown = request.write() ? repository : lag.apply(request).orElse(repository);
            var routes = new Routes(
                    shown,
                    actor,
                    new Payloads(shown, url() + "/repos/" + repository.name, renamedAccounts),
                    request.query(),
                    Json.parse(request.body()));
            var log = JOB_LOG.matcher(path.group(2));
            if (log.matches()) {
                return new Response(200, Map.of(), repository.checks.log(Long.parseLong(log.group(1))));
            }
            synchronized (repository) {
                reply = routes.answer(request.method(), path.group(2));
            }
        }
        if (header.apply("Accept").contains(".full") && reply.json() instanceof ObjectNode written) {
            written.put("body_html", uploads.rendered(Json.text(written, "body")));
        }
        var json = reply.json().toString();
        // As on github.com, an ETag holds for one token only.
        var etag = Digest.sha256(String.join(":", header.apply("Accept"), header.apply("Authorization"), json));
        var headers = new HashMap<>(Map.of("Content-Type", "application/json", "ETag", "W/\"" + etag + "\""));
        if (reply.more()) {
            var next = new TreeMap<>(request.query());
            next.put("page", Integer.toString(Integer.parseInt(next.getOrDefault("page", "1")) + 1));
            headers.put("Link", "<" + url(request.path(), next) + ">; rel=\"next\"");
        }
        return !request.write() && header.apply("If-None-Match").equals(headers.get("ETag"))
                ? new Response(304, headers, "")
                : new Response(request.method().equals("POST") ? 201 : 200, headers, json);
    }

    private String url(String path, Map<String, String> query) {
        return url()
                + path.replace(" ", "%20")
                + query.entrySet().stream()
                        .map(pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
                        .collect(joining("&", query.isEmpty() ? "" : "?", ""));
    }

    private Response git(Exchange request, byte[] body, UnaryOperator<String> header) {
        var path = GIT.matcher(request.path());
        var repository = repository(path, request);
        var refusal = repository.protection.refusal(request.body());
        if (refusal.isPresent()) {
            return new Response(200, Map.of("Content-Type", "application/x-git-receive-pack-result"), refusal.get());
        }
        var backend = new Git(repository.git.directory(), PersonsGit.ENVIRONMENT)
                .with(Map.of(
                        "GIT_PROJECT_ROOT", repository.git.directory().toString(),
                        "GIT_HTTP_EXPORT_ALL", "1",
                        "REMOTE_USER", LocalRepository.BOT,
                        "PATH_INFO", path.group(2),
                        "REQUEST_METHOD", request.method(),
                        "QUERY_STRING",
                                request.query().containsKey("service")
                                        ? "service=" + request.query().get("service")
                                        : "",
                        "CONTENT_TYPE", header.apply("Content-Type"),
                        "CONTENT_LENGTH", Integer.toString(body.length),
                        "GIT_PROTOCOL", header.apply("Git-Protocol")));
        var output = new ByteArrayOutputStream();
        synchronized (repository) {
            backend.command("http-backend").withInput(body).run(stream -> stream.transferTo(output));
            if (request.write()) {
                repository.refsMoved();
            }
        }
        var parts = output.toString(StandardCharsets.ISO_8859_1).split("\r\n\r\n", 2);
        var headers = parts[0].lines()
                .map(line -> line.split(": ", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return new Response(
                Integer.parseInt(headers.getOrDefault("Status", "200").substring(0, 3)),
                headers,
                parts[1].getBytes(StandardCharsets.ISO_8859_1));
    }

    private LocalRepository repository(Matcher path, Exchange request) {
        var repository = Optional.ofNullable(path.matches() ? repositories.get(path.group(1)) : null)
                .filter(found -> found.reachable)
                .orElseThrow(HttpRefusal::notFound);
        if (repository.archived && request.write()) {
            throw new HttpRefusal(403, "Repository was archived so is read-only.");
        }
        return repository;
    }
}
