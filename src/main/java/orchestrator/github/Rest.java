package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import orchestrator.process.Unavailable;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;

/** Requests under one repository's path, for what github-api cannot send or would spend extra requests on. */
final class Rest {
    private static final int PAGE_SIZE = 100;
    private static final int MAX_PAGES = 500;

    private final Connector connector;
    private final String slug;

    Rest(Connector connector, String slug) {
        this.connector = connector;
        this.slug = slug;
    }

    static String escape(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }

    Connector.Answer get(String path) {
        return checkingAccess(() -> connector.send("GET", uri(path), new byte[0]));
    }

    JsonNode write(String method, String path, Map<String, ?> body) {
        var bytes = body.isEmpty() ? "" : CanonicalJson.compact(Json.tree(body));
        return checkingAccess(() -> connector.send(method, uri(path), bytes.getBytes(UTF_8)))
                .json();
    }

    String download(String path) {
        return connector.download(uri(path));
    }

    <T> List<T> list(String path, Function<JsonNode, T> item) {
        return list(path, answer -> answer, item);
    }

    /** Asks for pages until one is short. A cached full page can't say whether another has appeared behind it. */
    <T> List<T> list(String path, UnaryOperator<JsonNode> rowsOf, Function<JsonNode, T> item) {
        var items = new ArrayList<T>();
        for (int page = 1; page <= MAX_PAGES; page++) {
            var answer = get(page(path, PAGE_SIZE, page));
            var rows = rows(rowsOf.apply(answer.json()));
            rows.forEach(row -> items.add(item.apply(row)));
            if (rows.size() < PAGE_SIZE && !hasNext(answer)) {
                return items;
            }
        }
        throw new Unavailable(path + " has more than " + PAGE_SIZE * MAX_PAGES + " items");
    }

    static String page(String path, int size, int page) {
        return path + (path.contains("?") ? "&" : "?") + "per_page=" + size + (page > 1 ? "&page=" + page : "");
    }

    static boolean hasNext(Connector.Answer answer) {
        return answer.link().filter(link -> link.contains("rel=\"next\"")).isPresent();
    }

    static JsonNode rows(JsonNode json) {
        if (!json.isArray()) {
            throw new Unavailable("GitHub answered a listing with something that is no list");
        }
        return json;
    }

    /** The request's result, or empty when what it names does not exist. */
    static <T> Optional<T> unlessGone(Supplier<T> request) {
        try {
            return Optional.of(request.get());
        } catch (Refused e) {
            if (e.gone()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** A 403 or 404 is a plain no only while the repository itself still answers. Otherwise access was lost. */
    <T> T checkingAccess(Supplier<T> request) {
        try {
            return request.get();
        } catch (Refused refused) {
            if (refused.status() == 403 || refused.status() == 404) {
                try {
                    if (connector
                                    .send("GET", uri(""), new byte[0])
                                    .json()
                                    .path("archived")
                                    .asBoolean()
                            && refused.status() == 403) {
                        throw new Unavailable(slug + " is archived", refused);
                    }
                } catch (Refused lost) {
                    throw new Unavailable("the token cannot reach " + slug + ": " + lost.getMessage(), lost);
                }
            }
            throw refused;
        }
    }

    private URI uri(String path) {
        return URI.create(connector.api() + "/repos/" + slug + path);
    }
}
