package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Scanner;
import orchestrator.config.Backend;
import orchestrator.config.Confinement;
import orchestrator.config.Network;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every connection here is aimed at a server that the test has started. */
class NetworkTest {
    /** Sends its third argument to a host and port, and prints the answer. */
    private static final String ASK = """
            ask() { bash -c 'exec 3<>/dev/tcp/$0/$1 && printf "$2\\r\\nHost: h\\r\\nConnection: close\\r\\n\\r\\n" >&3 && cat <&3' "$@"; }
            proxy() { ask 127.0.0.1 ${http_proxy##*:} "$1 HTTP/1.1"; }
            """;

    @AutoClose
    private final Box box = new Box();

    @Test
    void aListedPortAppearsInsideAndAnotherIsRefusedWithTheSettingThatAllowsIt() {
        try (var listed = Server.saying("listed-answer");
                var other = Server.saying("private-answer")) {
            box.env.put("SANDBOX_HOSTS", listed.address());

            var ran = box.command(
                    1,
                    ASK
                            + """
                    ask %s 'GET / HTTP/1.1'; proxy 'GET http://%s/'; ask %s 'GET / HTTP/1.1'; proxy 'CONNECT %s'
                    """.formatted(
                                            listed.address().replace(':', ' '),
                                            listed.address(),
                                            other.address().replace(':', ' '),
                                            other.address()));

            assertThat(ran.output())
                    .containsSubsequence("listed-answer", "listed-answer", "403")
                    .doesNotContain("private-answer");
            assertThat(ran.refusals())
                    .contains(other.address(), "SANDBOX_HOSTS")
                    .hasLineCount(1);
        }
    }

    @Test
    void anAgentReachesItsModelsServerAndACommandDoesNot() {
        try (var model = Server.saying("model-answer")) {
            box.env.put("SANDBOX_NETWORK", "listed");
            Disk.write(
                    box.home.resolve(".codex/config.toml"),
                    "[model_providers.own]\nbase_url = \"http://" + model.address() + "/v1\"\n");
            var script = ASK + "proxy 'GET http://" + model.address() + "/v1'";

            assertThat(box.run(box.agent(Backend.CODEX, 1, "", script), () -> false)
                            .output())
                    .endsWith("model-answer");
            assertThat(box.command(1, script).refusals()).contains("SANDBOX_NETWORK is listed");
        }
    }

    @Test
    void aListedDatabaseIsReachedByNameThroughTheHostsProxyWhosePasswordStaysOutside() throws IOException {
        try (var upstream = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var heard = Threads.IO.submit(() -> {
                try (var socket = upstream.accept()) {
                    var lines = new Scanner(socket.getInputStream(), UTF_8).useDelimiter("\r\n\r\n");
                    var head = lines.next();
                    socket.getOutputStream().write("HTTP/1.0 200 OK\r\n\r\ngreeting\n".getBytes(UTF_8));
                    return head + "\n" + lines.next();
                }
            });
            box.env.put("HTTPS_PROXY", "http://me:proxy-password@127.0.0.1:" + upstream.getLocalPort());
            box.env.put("NO_PROXY", "127.0.0.1");
            box.env.put("SANDBOX_HOSTS", "db.test:5432");

            var output = box.sh(1, ASK + "ask db.test 5432 hello; env");

            assertThat(output).startsWith("greeting").doesNotContain("proxy-password");
            assertThat(Threads.await(heard))
                    .containsSubsequence(
                            "CONNECT db.test:5432 ", "Proxy-Authorization: Basic bWU6cHJveHktcGFzc3dvcmQ=", "hello");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET / HTTP/1.1", "CONNECT nowhere HTTP/1.1", "GET ftp://a/ HTTP/1.1", "\u0016\u0003"})
    void whatIsNoProxyRequestGetsAClearAnswer(String request) throws IOException {
        var socket = box.deployment.folder.resolve("socket");
        try (var unused = new Proxy(
                        socket, "test", AddressRules.of(Confinement.Reach.LISTED, List.of()), Network.DIRECT);
                var client = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            Bridge.send(client, request + "\r\n\r\n");

            assertThat(Bridge.head(client)).startsWith("HTTP/1.1 400 The sandbox's proxy takes");
        }
    }
}
