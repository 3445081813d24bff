package orchestrator.world;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import orchestrator.process.Command;
import orchestrator.process.Threads;
import orchestrator.text.Disk;

/** Servers and relays on this machine, with or without TLS. */
public final class Loopback {
    private Loopback() {}

    public static SSLContext selfSigned(Path certificate) throws Exception {
        var file = certificate.resolveSibling("server.p12");
        var password = "loopback";
        new Command(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "keytool")
                                        .toString(),
                                "-genkeypair",
                                "-alias",
                                "it",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=127.0.0.1",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-ext",
                                "bc:c",
                                "-keystore",
                                file.toString(),
                                "-storepass",
                                password),
                        certificate.getParent(),
                        Map.of(),
                        Duration.ofMinutes(2))
                .run();
        var store = KeyStore.getInstance(file.toFile(), password.toCharArray());
        Disk.write(
                certificate,
                "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("it").getEncoded())));
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, password.toCharArray());
        var context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }

    public interface Handler {
        void handle(Socket client) throws IOException;
    }

    public static void serve(ServerSocket server, Handler handler) {
        Threads.IO.execute(() -> {
            try {
                while (true) {
                    var client = server.accept();
                    Threads.IO.execute(() -> until(client, handler));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    private static void until(Socket socket, Handler handler) {
        try (socket) {
            handler.handle(socket);
        } catch (IOException hungUp) {
            // Clients that do not trust the certificate do so.
        }
    }

    public static void relay(Socket client, int port) throws IOException {
        try (var server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            Threads.IO.execute(
                    () -> until(client, same -> server.getInputStream().transferTo(client.getOutputStream())));
            client.getInputStream().transferTo(server.getOutputStream());
        }
    }
}
