package orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import orchestrator.git.Clone;
import orchestrator.process.Command;
import orchestrator.world.Loopback;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The local GitHub behind TLS that a private CA signed, with a proxy that wants a login. All of it is on loopback. */
class CorporateNetworkTest {
    private static final String LOGIN = "Basic " + Base64.getEncoder().encodeToString("me:p@ss".getBytes(UTF_8));

    @AutoClose
    private final World world = new World();

    /** The head of each request for a tunnel that was let through. */
    private final List<String> tunnels = new CopyOnWriteArrayList<>();

    @Test
    void theApiAndGitTakeTheSameProxyAndTrustTheSameAuthority() throws Exception {
        var ca = world.deployment.folder.resolve("ca.pem");
        var loopback = InetAddress.getLoopbackAddress();
        try (var tls = Loopback.selfSigned(ca).getServerSocketFactory().createServerSocket(0, 50, loopback);
                var proxy = new ServerSocket(0, 50, loopback)) {
            Loopback.serve(
                    tls,
                    client -> Loopback.relay(
                            client, URI.create(world.github.url()).getPort()));
            Loopback.serve(proxy, client -> tunnel(client, tls.getLocalPort()));
            var url = "https://127.0.0.1:" + tls.getLocalPort();
            world.env.putAll(
                    Map.of("GITHUB_API_URL", url, "GITHUB_SERVER_URL", url, "CLAUDE_BIN", "echo", "CODEX_BIN", "echo"));

            assertThatThrownBy(this::askApi).hasMessageContainingAll("certificate is not trusted", "set SSL_CERT_FILE");
            assertThatThrownBy(this::fetch).hasMessageContaining("set SSL_CERT_FILE");

            world.env.put("SSL_CERT_FILE", ca.toString());
            world.env.put("HTTPS_PROXY", "http://127.0.0.1:" + proxy.getLocalPort());
            assertThatThrownBy(this::askApi).hasMessageContaining("the proxy wants a login");

            world.env.put("NO_PROXY", "127.0.0.1:" + tls.getLocalPort());
            askApi();
            fetch();
            assertThat(tunnels).isEmpty();

            // In a process of its own, since Java decides once whether a tunnel may have a login.
            world.env.remove("NO_PROXY");
            world.env.put("HTTPS_PROXY", "http://me:p%40ss@127.0.0.1:" + proxy.getLocalPort());
            var doctor = java(
                    "java",
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Main.class.getName(),
                    "doctor");
            assertThat(doctor.output())
                    .contains("GitHub is reached through 127.0.0.1", "push: allowed", "Ready to poll.")
                    .doesNotContain("p%40ss");
            assertThat(tunnels)
                    .anyMatch(head -> head.contains("User-Agent: git/"))
                    .anyMatch(head -> !head.contains("User-Agent: git/"));
        }
    }

    private void askApi() {
        var wiring = world.wiring();
        wiring.github(wiring.configuration().targets().get(0));
    }

    private void fetch() {
        var configuration = world.wiring().configuration();
        assertThat(new Clone(configuration.targets().get(0), configuration)
                        .remote()
                        .fetch("main"))
                .isPresent();
    }

    private Command.Result java(String tool, String... arguments) {
        var program = Path.of(System.getProperty("java.home"), "bin", tool).toString();
        return new Command(
                        Stream.concat(Stream.of(program), Stream.of(arguments)).toList(),
                        world.deployment.folder,
                        world.env,
                        Duration.ofMinutes(2))
                .run();
    }

    /** Leads to one port only, whatever is asked for. */
    private void tunnel(Socket client, int port) throws IOException {
        var head = new StringBuilder();
        for (int next = 0; next >= 0 && head.indexOf("\r\n\r\n") < 0; head.append((char) next)) {
            next = client.getInputStream().read();
        }
        boolean let = head.indexOf(LOGIN) >= 0;
        var answer = let
                ? "200 OK"
                : "407 Who\r\nProxy-Authenticate: Basic realm=\"x\"\r\nConnection: close\r\nContent-Length: 0";
        client.getOutputStream().write(("HTTP/1.1 " + answer + "\r\n\r\n").getBytes(UTF_8));
        if (let) {
            tunnels.add(head.toString());
            Loopback.relay(client, port);
        }
    }
}
