package orchestrator.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.analytics.Overview;
import orchestrator.analytics.Warning;
import orchestrator.analytics.Warnings;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.process.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves /metrics and /healthz. Neither needs a login, so neither has any text of an issue or of a failure. */
public final class MetricsServer implements Events, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsServer.class);
    private static final String PLAIN = "text/plain; charset=utf-8";
    private static final int THREADS = 4;

    private final Configuration configuration;
    private final Clock clock;
    private final Supplier<Overview> overview;
    private final Polls polls;
    private final Meters meters;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, Threads.named("metrics"));

    /** Throws BadSettings when the address cannot be listened on. */
    public MetricsServer(
            InetSocketAddress address, Configuration configuration, Clock clock, Supplier<Overview> overview) {
        this.configuration = configuration;
        this.clock = clock;
        this.overview = overview;
        polls = new Polls(configuration.settings(), clock);
        meters = new Meters(configuration, clock, polls);
        // Without this a client that never ends its request would keep a thread for ever.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "30");
        try {
            server = HttpServer.create(new InetSocketAddress(address.getHostString(), address.getPort()), 0);
        } catch (IOException e) {
            throw new BadSettings(List.of("METRICS_ADDRESS %s:%d cannot be listened on: %s"
                    .formatted(address.getHostString(), address.getPort(), e.getMessage())));
        }
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
        LOG.info(
                "Metrics are at http://{}:{}/metrics",
                address.getHostString(),
                server.getAddress().getPort());
    }

    @Override
    public void emit(Origin origin, Event event) {
        meters.emit(origin, event);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                answer(exchange, 405, PLAIN, "Only GET is served.\n");
                return;
            }
            switch (exchange.getRequestURI().getPath()) {
                case "/metrics" -> {
                    var now = overview.get();
                    var writer = PrometheusTextFormatWriter.create();
                    answer(
                            exchange,
                            200,
                            writer.getContentType(),
                            writer.toDebugString(meters.read(
                                    now,
                                    now.roster().spend(configuration, clock).today())));
                }
                case "/healthz" -> {
                    var faults = faults();
                    answer(exchange, faults.isEmpty() ? 200 : 503, PLAIN, faults.isEmpty() ? "ok\n" : faults);
                }
                default -> answer(exchange, 404, PLAIN, "There are /metrics and /healthz.\n");
            }
        }
    }

    private String faults() {
        return Stream.concat(
                        Warnings.read(configuration, List.of(), clock.instant()).stream()
                                .map(Warning::headline),
                        configuration.targets().stream()
                                .map(Target::slug)
                                .filter(slug -> !polls.served(slug))
                                .map(slug -> slug + " is not being served. `status` says why."))
                .map(line -> line + "\n")
                .collect(joining());
    }

    private static void answer(HttpExchange exchange, int status, String type, String text) throws IOException {
        var body = text.getBytes(UTF_8);
        boolean head = exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, head ? -1 : body.length);
        if (!head) {
            exchange.getResponseBody().write(body);
        }
    }
}
