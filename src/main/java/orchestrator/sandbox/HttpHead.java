package orchestrator.sandbox;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.ListedHost;
import orchestrator.text.Text;

/** The first line and the headers of a request or a response that passes the proxy. */
record HttpHead(String first, List<String> headers) {
    private static final Pattern REQUEST = Pattern.compile("([A-Z-]+) ([!-\\xff]+) (HTTP/1\\.[01])");
    private static final Pattern FOR_THIS_HOP = Pattern.compile("(?is)(proxy-[\\w-]+|connection|keep-alive)\\s*:.*");

    static HttpHead parse(String text) {
        var lines = List.of(text.stripTrailing().split("\r\n", -1));
        return new HttpHead(lines.get(0), lines.subList(1, lines.size()));
    }

    boolean tunnel() {
        return first.startsWith("CONNECT ");
    }

    /** Empty when this is no request that a proxy serves. */
    Optional<ListedHost> destination() {
        var parts = REQUEST.matcher(first);
        if (!parts.matches() || !(tunnel() || Text.lower(parts.group(2)).startsWith("http://"))) {
            return Optional.empty();
        }
        return (tunnel() ? ListedHost.parse(parts.group(2)) : ListedHost.ofUrl(parts.group(2)))
                .filter(wanted -> wanted.port() != 0 && !wanted.host().startsWith("*"));
    }

    /** The request for the server itself, or with this prefix for another proxy. Only the judged host is named in it. */
    HttpHead at(String prefix) {
        return new HttpHead(first.replaceFirst("(?i) http://[^/?# ]*/?", " " + prefix + "/"), headers);
    }

    HttpHead with(Optional<String> header) {
        return new HttpHead(
                first, Stream.concat(headers.stream(), header.stream()).toList());
    }

    /** A client could send its next request to another host, so each connection carries one. */
    HttpHead lastOnItsConnection() {
        boolean upgrade = headers.stream().anyMatch(header -> Text.lower(header).startsWith("upgrade: websocket"));
        return new HttpHead(
                        first,
                        headers.stream()
                                .filter(FOR_THIS_HOP.asMatchPredicate().negate())
                                .toList())
                .with(Optional.of("Connection: " + (upgrade ? "Upgrade" : "close")));
    }

    boolean hasStatus(String pattern) {
        return first.matches("(?s)HTTP/1\\.[01] (" + pattern + ")( .*)?");
    }

    String text() {
        return Stream.concat(Stream.of(first), headers.stream()).collect(joining("\r\n", "", "\r\n\r\n"));
    }
}
