package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import orchestrator.process.Threads;
import orchestrator.text.Disk;

/** An HTTP server on loopback. It takes full URLs too, so it can stand for a proxy and all that lies behind it. */
final class Server implements AutoCloseable {
    interface Answers {
        /** Empty for a 404. */
        Optional<byte[]> to(HttpExchange request) throws IOException;
    }

    private final HttpServer http;

    Server(Answers answers) {
        http = Disk.unchecked(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 64));
        http.setExecutor(Threads.IO);
        http.createContext("/", exchange -> {
            try (exchange) {
                var body = answers.to(exchange);
                boolean empty = body.orElse(new byte[0]).length == 0
                        || exchange.getRequestMethod().equals("HEAD");
                exchange.sendResponseHeaders(body.isPresent() ? 200 : 404, empty ? -1 : body.get().length);
                if (!empty) {
                    exchange.getResponseBody().write(body.get());
                }
            }
        });
        http.start();
    }

    static Server saying(String text) {
        return new Server(request -> Optional.of(text.getBytes(UTF_8)));
    }

    String address() {
        return "127.0.0.1:" + http.getAddress().getPort();
    }

    @Override
    public void close() {
        http.stop(0);
    }
}
