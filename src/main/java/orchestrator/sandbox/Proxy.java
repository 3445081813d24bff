package orchestrator.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import orchestrator.config.ListedHost;
import orchestrator.config.Network;
import orchestrator.process.Threads;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The only way out of one sandbox: an HTTP proxy on a Unix socket, which lasts as long as the run. */
final class Proxy implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Proxy.class);
    private static final int MAX_CONNECTIONS = 256;
    private static final int MAX_REFUSALS = 10;
    private static final int CONNECT_MILLIS = 15_000;

    private final String owner;
    private final AddressRules rules;
    private final Network network;
    private final ServerSocketChannel server;
    private final Semaphore room = new Semaphore(MAX_CONNECTIONS);
    private final Set<SocketChannel> open = ConcurrentHashMap.newKeySet();
    private final Set<String> refusals = new LinkedHashSet<>();

    /** The owner is what the log calls the run. */
    Proxy(Path socket, String owner, AddressRules rules, Network network) {
        this.owner = owner;
        this.rules = rules;
        this.network = network;
        server = Disk.unchecked(() -> listen(socket));
        Threads.IO.execute(this::accept);
    }

    /** A sentence for each destination that was refused. */
    synchronized List<String> refusals() {
        return List.copyOf(refusals);
    }

    @Override
    public void close() {
        Disk.close(server);
        open.forEach(Disk::close);
    }

    /** A socket's path may have about 100 bytes, so it is made through a short link to its folder. */
    private static ServerSocketChannel listen(Path socket) throws IOException {
        var link = Files.createSymbolicLink(
                Path.of(System.getProperty("java.io.tmpdir"), "orchestrator-" + Digest.random(16)),
                requireNonNull(socket.getParent()));
        try {
            return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                    .bind(UnixDomainSocketAddress.of(link.resolve(socket.getFileName())), MAX_CONNECTIONS);
        } finally {
            Files.delete(link);
        }
    }

    private void accept() {
        try {
            while (true) {
                room.acquireUninterruptibly();
                var client = server.accept();
                Threads.IO.execute(() -> serve(client));
            }
        } catch (IOException closed) {
            // The run is over.
        }
    }

    private void serve(SocketChannel client) {
        try (client) {
            track(client);
            var request = HttpHead.parse(Bridge.head(client));
            var wanted = request.destination();
            if (wanted.isEmpty()) {
                answer(client, 400, "The sandbox's proxy takes CONNECT host:port, or a full http URL.");
                return;
            }
            var verdict = rules.judge(wanted.get());
            if (verdict instanceof AddressRules.Verdict.Refused refused) {
                answer(client, 403, refuse(wanted.get(), refused.why()));
            } else if (verdict instanceof AddressRules.Verdict.Allowed allowed) {
                pass(client, request, wanted.get(), allowed.addresses());
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("{}: a connection through the proxy ended: {}", owner, e.toString());
        } finally {
            open.removeIf(channel -> !channel.isOpen());
            room.release();
        }
    }

    private void pass(SocketChannel client, HttpHead request, ListedHost wanted, Supplier<List<InetAddress>> addresses)
            throws IOException {
        var upstream = wanted.loopback()
                ? Optional.<Network.Proxy>empty()
                : network.proxyFor(URI.create((request.tunnel() ? "https://" : "http://")
                        + wanted.toString().replace('_', '-')));
        SocketChannel outside;
        try {
            outside = upstream.isPresent()
                    ? connect(
                            List.of(InetAddress.getAllByName(upstream.get().host())),
                            upstream.get().port())
                    : connect(addresses.get(), wanted.port());
        } catch (IOException e) {
            answer(
                    client,
                    502,
                    "%s cannot be reached: %s"
                            .formatted(
                                    upstream.map(proxy -> "The proxy " + proxy).orElse(wanted.toString()),
                                    e.getMessage()));
            return;
        }
        try (outside) {
            var login = upstream.flatMap(Network.Proxy::authorization).map("Proxy-Authorization: "::concat);
            if (!request.tunnel()) {
                var sent = request.at(upstream.isPresent() ? "http://" + wanted : "");
                exchange(client, sent.lastOnItsConnection().with(login), outside);
                return;
            }
            if (upstream.isPresent()) {
                var connect = new HttpHead("CONNECT " + wanted + " HTTP/1.1", List.of("Host: " + wanted));
                Bridge.send(outside, connect.with(login).text());
                var response = HttpHead.parse(Bridge.head(outside));
                if (!response.hasStatus("2\\d\\d")) {
                    answer(
                            client,
                            502,
                            note("The proxy %s refused %s: %s"
                                    .formatted(upstream.get(), wanted, Text.head(response.first(), 100))));
                    return;
                }
            }
            Bridge.send(client, "HTTP/1.1 200 Connected\r\n\r\n");
            Bridge.join(client, outside);
        }
    }

    private static void exchange(SocketChannel client, HttpHead request, SocketChannel outside) throws IOException {
        Bridge.send(outside, request.text());
        Threads.IO.execute(() -> Bridge.copy(client, outside));
        var response = HttpHead.parse(Bridge.head(outside));
        while (response.hasStatus("10[023]")) {
            Bridge.send(client, response.text());
            response = HttpHead.parse(Bridge.head(outside));
        }
        Bridge.send(client, response.lastOnItsConnection().text());
        Bridge.copy(outside, client);
    }

    private SocketChannel connect(List<InetAddress> addresses, int port) throws IOException {
        var failure = new IOException("its name is not known");
        for (var address : addresses) {
            var channel = track(SocketChannel.open());
            try {
                channel.socket().connect(new InetSocketAddress(address, port), CONNECT_MILLIS);
                return channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            } catch (IOException | IllegalArgumentException e) {
                channel.close();
                failure = new IOException(String.valueOf(e.getMessage()), e);
            }
        }
        throw failure;
    }

    private SocketChannel track(SocketChannel channel) throws IOException {
        open.add(channel);
        if (!server.isOpen()) {
            channel.close();
        }
        return channel;
    }

    private String refuse(ListedHost wanted, String why) {
        return note("The sandbox refused a connection to %s, since %s. To allow it, add it to SANDBOX_HOSTS."
                .formatted(wanted, why));
    }

    private synchronized String note(String refusal) {
        if (refusals.size() < MAX_REFUSALS && refusals.add(refusal)) {
            LOG.warn("{}: {}", owner, refusal);
        }
        return refusal;
    }

    /** The words are in the status line too, since that is all that most tools show of a failed CONNECT. */
    private static void answer(SocketChannel client, int status, String words) throws IOException {
        var line = words.replaceAll("[^ -~]", "?");
        var head = new HttpHead(
                "HTTP/1.1 " + status + " " + line,
                List.of("Content-Type: text/plain", "Content-Length: " + (line.length() + 1)));
        Bridge.send(client, head.lastOnItsConnection().text() + line + "\n");
    }
}
