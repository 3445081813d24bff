package orchestrator.config;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.text.Text;

/**
 * A host that a sandbox may reach, wherever it is.
 *
 * @param host a name, an address without brackets, or *. and a domain; in lower case
 * @param port 0 for any
 */
public record ListedHost(String host, int port) {
    /** Nothing in a sandbox has the right to listen on a lower one. */
    private static final int LOWEST_INSIDE = 1024;

    private static final Pattern WRITTEN = Pattern.compile(
            "(?:((?:\\*\\.)?[\\w-][\\w.-]{0,252})|\\[([\\da-f.]*:[\\da-f:.]{1,44})])(?::([1-9]\\d{0,4}))?");

    static final Kind<List<ListedHost>> KIND = new Kind<>(
            "host or host:port, separated by commas",
            text -> Kind.NAMES.parser().apply(text.replaceAll("\\s+", ",")).stream()
                    .map(ListedHost::listed)
                    .toList());

    /** Empty unless the text is host or host:port. */
    public static Optional<ListedHost> parse(String text) {
        var parts = WRITTEN.matcher(Text.lower(text));
        return parts.matches()
                ? Optional.of(new ListedHost(
                                requireNonNullElse(parts.group(1), parts.group(2))
                                        .replaceFirst("\\.$", ""),
                                parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3))))
                        .filter(parsed -> parsed.port <= 0xffff)
                : Optional.empty();
    }

    /** The server of an http or https URL. */
    public static Optional<ListedHost> ofUrl(String url) {
        var parts = Pattern.compile("(?is)http(s?)://(?:[^/?#]*@)?([^/?#]+).*").matcher(url);
        return parts.matches()
                ? parse(parts.group(2))
                        .map(server -> server.port != 0
                                ? server
                                : new ListedHost(server.host, parts.group(1).isEmpty() ? 80 : 443))
                : Optional.empty();
    }

    private static ListedHost listed(String text) {
        var listed = parse(text).or(() -> ofUrl(text)).orElseThrow(IllegalArgumentException::new);
        if (listed.loopback() && !listed.appearsInside()) {
            throw new IllegalArgumentException("a loopback address needs a port of " + LOWEST_INSIDE + " or more");
        }
        return listed;
    }

    public boolean covers(ListedHost wanted) {
        return (port == 0 || port == wanted.port)
                && (host.startsWith("*.") ? wanted.host.endsWith(host.substring(1)) : host.equals(wanted.host));
    }

    public boolean loopback() {
        return host.matches("localhost|127(\\.\\d{1,3}){3}|::1");
    }

    public boolean named() {
        return host.matches("[\\w.-]*[a-z][\\w.-]*");
    }

    /** Whether a program inside can connect to it with any protocol, knowing nothing of the proxy. */
    public boolean appearsInside() {
        return port >= LOWEST_INSIDE && (loopback() || named());
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + (port == 0 ? "" : ":" + port);
    }
}
