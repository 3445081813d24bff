package orchestrator.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.dashboard.data.RecordStore;
import orchestrator.dashboard.data.Sources;
import orchestrator.dashboard.page.AnalyticsPage;
import orchestrator.dashboard.page.BoardPage;
import orchestrator.dashboard.page.IssuePage;
import orchestrator.dashboard.page.IssuesPage;
import orchestrator.dashboard.page.LivePage;
import orchestrator.dashboard.page.PageAddress;
import orchestrator.dashboard.page.PageFrame;
import orchestrator.dashboard.page.PageReply;
import orchestrator.dashboard.page.RunPage;
import orchestrator.dashboard.page.TrajectoriesPage;
import orchestrator.dashboard.page.Visit;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the pages. It only reads, and asks GitHub nothing. */
public final class DashboardServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DashboardServer.class);
    private static final int THREADS = 8;
    private static final Map<String, String> ASSETS =
            Map.of("/dashboard.css", "text/css", "/dashboard.js", "text/javascript", "/icon.svg", "image/svg+xml");
    private static final Map<String, Function<Visit, PageReply>> PAGES = Map.of(
            "/",
            BoardPage::of,
            "/analytics",
            AnalyticsPage::of,
            "/issue",
            IssuePage::of,
            "/trajectories",
            TrajectoriesPage::of,
            "/issues",
            IssuesPage::of,
            "/live",
            LivePage::of,
            "/run",
            RunPage::of);
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self';"
                            + " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private final Sources sources;
    private final Doorman doorman;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, Threads.named("dashboard"));

    /** On a free port of the loopback interface, reading the files. */
    public static DashboardServer start(Configuration configuration) {
        return new DashboardServer(
                Sources.of(configuration, Optional.empty(), Clock.systemUTC()), "127.0.0.1", 0, List.of());
    }

    /**
     * Throws BadSettings when it cannot or must not listen there.
     *
     * @param names what browsers may call this host, besides localhost and an address
     */
    public DashboardServer(Sources sources, String address, int port, List<String> names) {
        this.sources = sources;
        // Otherwise every reply waits some 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            var socket = new InetSocketAddress(InetAddress.getByName(address), port);
            doorman = new Doorman(
                    socket.getAddress(),
                    names,
                    sources.configuration().settings().get(Setting.DASHBOARD_PASSWORD));
            server = HttpServer.create(socket, 0);
        } catch (IOException | IllegalArgumentException e) {
            throw new BadSettings(
                    List.of("The dashboard cannot listen on %s port %d: %s. Choose another with --host or --port"
                            .formatted(address, port, e.getMessage())));
        }
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
        sources.stores().forEach(store -> threads.execute(() -> load(store)));
    }

    public URI url() {
        var address = server.getAddress().getAddress();
        var host = address.isAnyLocalAddress() ? "127.0.0.1" : address.getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort() + "/");
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        sources.stores().forEach(RecordStore::close);
    }

    private static void load(RecordStore store) {
        try {
            LOG.info(
                    "Read {} records from {}",
                    store.<Integer>read(facts -> facts.all().size()),
                    store.source());
        } catch (RecordStore.Unreadable e) {
            LOG.warn("{}", e.getMessage());
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            var reply = doorman.refusal(exchange).orElseGet(() -> answer(exchange));
            HEADERS.forEach(exchange.getResponseHeaders()::set);
            exchange.getResponseHeaders().set("Content-Type", reply.type() + "; charset=utf-8");
            var body = exchange.getRequestMethod().equals("HEAD")
                    ? new byte[0]
                    : reply.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private PageReply answer(HttpExchange exchange) {
        var path = exchange.getRequestURI().getPath();
        if (ASSETS.containsKey(path)) {
            return new PageReply(200, ASSETS.get(path), Disk.resource("dashboard" + path));
        }
        var bare = new Visit(sources, PageAddress.of(path), ZoneOffset.UTC);
        try {
            var page = PAGES.get(path);
            return page == null
                    ? PageFrame.problem(
                            bare, 404, "There is no such page", "The links above lead to those that there are.")
                    : page.apply(Visit.of(sources, exchange));
        } catch (PageAddress.Mistaken e) {
            return PageFrame.problem(bare, 400, "That address has a mistake", String.valueOf(e.getMessage()));
        } catch (RecordStore.Unreadable e) {
            LOG.warn("{}", e.getMessage());
            return PageFrame.problem(
                    bare, 503, "The records cannot be read", e.getMessage() + " Mend that, then load this page again.");
        } catch (RuntimeException e) {
            LOG.error("{} could not be made", path, e);
            return PageFrame.problem(bare, 500, "This page could not be made", "The dashboard's log has the cause.");
        }
    }
}
