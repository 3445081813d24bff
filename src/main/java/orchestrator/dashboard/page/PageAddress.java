package orchestrator.dashboard.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import orchestrator.text.Text;

/** A page and its parameters, which hold every filter. */
public record PageAddress(String path, Map<String, List<String>> parameters) {
    private static final int MAX_QUERY = 8192;

    /** The address asks for something that cannot be. */
    public static final class Mistaken extends RuntimeException {
        final String parameter;

        Mistaken(String parameter, String why) {
            super(why);
            this.parameter = parameter;
        }
    }

    public static PageAddress of(String path) {
        return new PageAddress(path, Map.of());
    }

    static PageAddress of(URI uri) {
        var query = requireNonNullElse(uri.getRawQuery(), "");
        if (query.length() > MAX_QUERY) {
            throw new Mistaken("", "Its filters are longer than " + MAX_QUERY + " characters.");
        }
        var parameters = new LinkedHashMap<String, List<String>>();
        for (var parameter : query.split("&", -1)) {
            var pair = Arrays.stream(parameter.split("=", 2))
                    .map(part -> URLDecoder.decode(part, UTF_8).strip())
                    .toList();
            if (pair.size() == 2 && !pair.get(1).isEmpty()) {
                parameters
                        .computeIfAbsent(pair.get(0), name -> new ArrayList<>())
                        .add(pair.get(1));
            }
        }
        return new PageAddress(uri.getPath(), parameters);
    }

    List<String> all(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    /** Empty when it is not there. */
    String text(String name) {
        return all(name).stream().findFirst().orElse("");
    }

    <T> Optional<T> parsed(String name, String allowed, Function<String, T> parser) {
        try {
            return all(name).stream().findFirst().map(parser);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new Mistaken(name, "“%s” is not %s.".formatted(Text.head(text(name), 80), allowed));
        }
    }

    Optional<Integer> issue() {
        return parsed(
                "issue",
                "an issue's number, such as 123 or #123",
                text -> Integer.parseInt(text.matches("#?\\d+") ? text.replace("#", "") : ""));
    }

    PageAddress with(String name, Object value) {
        var changed = new LinkedHashMap<>(parameters);
        changed.put(name, List.of(value.toString()));
        return new PageAddress(path, changed);
    }

    PageAddress without(String... names) {
        var changed = new LinkedHashMap<>(parameters);
        Arrays.stream(names).forEach(changed::remove);
        return new PageAddress(path, changed);
    }

    @Override
    public String toString() {
        var query = new StringJoiner("&", "?", "").setEmptyValue("");
        parameters.forEach((name, values) -> values.forEach(
                value -> query.add(URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8))));
        return path + query;
    }
}
