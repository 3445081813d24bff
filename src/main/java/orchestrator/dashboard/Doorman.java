package orchestrator.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import orchestrator.config.BadSettings;
import orchestrator.dashboard.page.PageReply;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** Decides who gets an answer at all. */
final class Doorman {
    /** Another site's page can reach us only under a name of its own, never under an address. */
    private static final Pattern OURS = Pattern.compile("localhost|\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\p{XDigit}:.]+]");

    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[[0:]+1]");

    private final Pattern hosts;
    private final List<String> names;
    private final String password;

    Doorman(InetAddress address, List<String> names, String password) {
        if (password.isEmpty() && !(address.isLoopbackAddress() && names.isEmpty())) {
            throw new BadSettings(
                    List.of(
                            "DASHBOARD_PASSWORD must be set to serve beyond loopback, since the pages show prompts and source code"));
        }
        hosts = address.isLoopbackAddress() ? LOOPBACK : OURS;
        this.names = names.stream().map(Doorman::name).toList();
        this.password = password;
    }

    Optional<PageReply> refusal(HttpExchange exchange) {
        var host = name(requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), ""));
        if (!hosts.matcher(host).matches() && !names.contains(host)) {
            return refuse(
                    403,
                    "The dashboard does not answer to this host name. Start it with --allow-host NAME if it should.");
        }
        if (!password.isEmpty()
                && !knowsThePassword(exchange.getRequestHeaders().getFirst("Authorization"))) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"orchestrator\", charset=\"UTF-8\"");
            return refuse(401, "Sign in with any user name and DASHBOARD_PASSWORD.");
        }
        if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return refuse(405, "The dashboard is read-only.");
        }
        return Optional.empty();
    }

    private boolean knowsThePassword(@Nullable String header) {
        if (header == null || !Text.lower(header).startsWith("basic ")) {
            return false;
        }
        try {
            var login =
                    new String(Base64.getDecoder().decode(header.substring(6).strip()), UTF_8);
            return MessageDigest.isEqual(
                    login.substring(login.indexOf(':') + 1).getBytes(UTF_8), password.getBytes(UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return false;
        }
    }

    /** Without its port, which a tunnel changes. */
    private static String name(String host) {
        return Text.lower(host.strip()).replaceFirst(":\\d+$", "");
    }

    private static Optional<PageReply> refuse(int status, String why) {
        return Optional.of(new PageReply(status, "text/plain", why + "\n"));
    }
}
