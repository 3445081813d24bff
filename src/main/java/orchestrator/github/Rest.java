package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.process.Unavailable;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;

/** Requests under one repository's path, for what github-api cannot send or would spend extra requests on. */
final class Rest {
    static final int PAGE_SIZE = 100;

    private static final Pattern PAGE = Pattern.compile("&page=(\\d{1,9})");
    private static final Pattern NEXT = Pattern.compile("<([^<>\\s]+)>; *rel=\"next\"");

    /** Refusals that may be about the repository, and not about what was asked for. */
    private static final Set<Integer> NO_ACCESS = Set.of(403, 404, 410, 451);

    private final Connector connector;
    private final String slug;
    private final AtomicBoolean accessLost = new AtomicBoolean();
    private final LongLists longLists;
    private volatile Abridgement comments = Abridgement.NONE;

    /** Follows the repository when it is renamed or handed over, so that no request pays for a redirect twice. */
    private volatile URI root;

    private volatile Optional<String> newOwner = Optional.empty();

    Rest(Connector connector, String slug) {
        this.connector = connector;
        this.slug = slug;
        longLists = new LongLists(connector.clock());
        root = URI.create(connector.api() + "/repos/" + slug);
    }

    static String escape(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }

    LongLists longLists() {
        return longLists;
    }

    void abridgeComments(Abridgement kept) {
        comments = kept;
    }

    /** The time by GitHub's clock, to compare with the times in its answers. */
    Instant githubTime() {
        return clock().instant().plus(connector.pacing().githubAhead());
    }

    Clock clock() {
        return connector.clock();
    }

    /** The owner of a repository that has moved. It is asked anew, since further moves show no redirect. */
    Optional<String> newOwner() {
        if (newOwner.isPresent()) {
            repository();
        }
        return newOwner;
    }

    Connector.Answer get(String path) {
        return send("GET", uri(path), "");
    }

    /** The last answer, which GitHub has not confirmed. */
    Optional<CachedAnswer> cached(String path) {
        return connector.cache().get(uri(path));
    }

    JsonNode write(String method, String path, Map<String, ?> body) {
        return send(method, uri(path), body.isEmpty() ? "" : CanonicalJson.compact(Json.tree(body)))
                .json();
    }

    /** A GraphQL query about one issue, which it knows by the variables owner, name and number. */
    JsonNode query(String query, int number) {
        var names = slug.split("/", 2);
        var variables = Map.of("owner", names[0], "name", names[1], "number", number);
        return send(
                        "POST",
                        connector.graphql(),
                        CanonicalJson.compact(Json.tree(Map.of("query", query, "variables", variables))))
                .json();
    }

    /** A text as GitHub shows it, in HTML. */
    String rendered(String path) {
        return Json.text(checkingAccess(() -> connector.rendered(uri(path))), "body_html");
    }

    String download(String path) {
        return connector.download(uri(path));
    }

    <T> List<T> list(String path, Function<JsonNode, T> item) {
        return list(path, answer -> answer, item);
    }

    <T> List<T> list(String path, UnaryOperator<JsonNode> rowsOf, Function<JsonNode, T> item) {
        return longLists.read(path, () -> {
            var items = new ArrayList<T>();
            var kept = new KeptText(slug + path, comments);
            var answer = get(page(path, PAGE_SIZE, 1));
            LongLists.requireFewPages(answer);
            for (int page = 1; ; page++) {
                var rows = rows(rowsOf.apply(answer.json()));
                rows.forEach(row -> items.add(item.apply(kept.of(row))));
                if (rows.isEmpty() || !mayGoOn(answer, rows, PAGE_SIZE)) {
                    return items;
                }
                answer = pageAfter(answer, path, PAGE_SIZE, page);
            }
        });
    }

    /** A cached full page can't say whether another has appeared behind it, so only a short one is the last. */
    static boolean mayGoOn(Connector.Answer answer, JsonNode rows, int size) {
        return rows.size() >= size || next(answer).isPresent();
    }

    /** By GitHub's own link where there is one: long lists are paged by a cursor, and refuse a page number alone. */
    Connector.Answer pageAfter(Connector.Answer answer, String path, int size, int page) {
        return send("GET", next(answer).filter(connector::isApi).orElseGet(() -> uri(page(path, size, page + 1))), "");
    }

    /** The Link header for github-api, which asks for a next page only when one is named. */
    static Optional<String> onwardLink(Connector.Answer answer) {
        LongLists.requireFewPages(answer);
        var address = answer.uri().toString();
        if (next(answer).isPresent()
                || !address.contains("per_page=")
                || answer.json().size() < PAGE_SIZE) {
            return answer.link();
        }
        var page = PAGE.matcher(address);
        int number = page.find() ? Integer.parseInt(page.group(1)) : 1;
        return Optional.of("<%s&page=%d>; rel=\"next\""
                .formatted(address.replaceAll("&(page|after|before)=[^&]*", ""), number + 1));
    }

    static String page(String path, int size, int page) {
        return path + (path.contains("?") ? "&" : "?") + "per_page=" + size + (page > 1 ? "&page=" + page : "");
    }

    static JsonNode rows(JsonNode json) {
        if (!json.isArray()) {
            throw new Unavailable("GitHub answered a listing with something that is no list");
        }
        return json;
    }

    /** The request's result, or empty when what it names does not exist. */
    static <T> Optional<T> unlessGone(Supplier<T> request) {
        return unless(Refused::gone, request);
    }

    /** The request's result, or empty when the token may not have it. */
    static <T> Optional<T> unlessRefused(Supplier<T> request) {
        return unless(refused -> true, request);
    }

    /** A refusal is a plain no only while the repository still answers and takes writes. Otherwise it may pass. */
    <T> T checkingAccess(Supplier<T> request) {
        boolean inDoubt = accessLost.get();
        try {
            return request.get();
        } catch (Refused refused) {
            if (NO_ACCESS.contains(refused.status())) {
                passing(refused, repository(), inDoubt).ifPresent(why -> {
                    throw new Unavailable(why, refused);
                });
            }
            throw refused;
        }
    }

    private Optional<String> passing(Refused refused, JsonNode repository, boolean inDoubt) {
        if (refused.status() == 403 && repository.path("archived").asBoolean()) {
            accessLost.set(true);
            return Optional.of(slug + " is archived");
        }
        if (refused.status() == 410 && !repository.path("has_issues").asBoolean(true)) {
            return Optional.of(slug + " has its issues switched off");
        }
        // Access may have come back between the refusal and this look.
        boolean wasLost = accessLost.getAndSet(false) || inDoubt;
        return Optional.of(String.valueOf(refused.getMessage()))
                .filter(said -> wasLost || (refused.status() == 403 && said.contains(" locked")));
    }

    private Connector.Answer send(String method, URI uri, String body) {
        return checkingAccess(() ->
                connector.send(method, uri, body.getBytes(UTF_8), this::isOurs, Abridgement.of(method, uri, comments)));
    }

    /** A transferred issue redirects too, and must be neither read nor written where it is now. */
    private boolean isOurs(URI moved) {
        repository();
        return (moved.getPath() + "/").startsWith(root.getPath() + "/");
    }

    private JsonNode repository() {
        try {
            var answer = connector.get(root);
            var json = answer.json();
            if (newOwner.isPresent() || !answer.uri().equals(root)) {
                newOwner = Optional.of(Json.text(json.path("owner"), "login"));
                root = answer.uri();
            }
            return json;
        } catch (Refused lost) {
            accessLost.set(true);
            throw new Unavailable("the token cannot reach " + slug + ": " + lost.getMessage(), lost);
        }
    }

    private static <T> Optional<T> unless(Predicate<Refused> expected, Supplier<T> request) {
        try {
            return Optional.of(request.get());
        } catch (Refused e) {
            if (expected.test(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static Optional<URI> next(Connector.Answer answer) {
        return answer.link()
                .map(NEXT::matcher)
                .filter(Matcher::find)
                .map(link -> answer.uri().resolve(link.group(1)));
    }

    private URI uri(String path) {
        return URI.create(root + path);
    }
}
