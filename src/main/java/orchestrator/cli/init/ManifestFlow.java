package orchestrator.cli.init;

import static j2html.TagCreator.body;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.html;
import static j2html.TagCreator.p;
import static j2html.TagCreator.title;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import j2html.TagCreator;
import j2html.tags.DomContent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import orchestrator.github.GitHubApp;
import orchestrator.github.Refused;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.text.Digest;
import orchestrator.text.Disk;

/**
 * Has a person make an App in their browser. GitHub then sends the browser back to a page of ours on loopback, with a
 * code. A browser on another machine finds nothing there, so its address can be pasted into the terminal instead.
 */
final class ManifestFlow {
    private static final Pattern CODE = Pattern.compile("(?:.*[?&]code=)?(\\w{8,100})(?:&.*)?");

    private final Manifest manifest;
    private final Dialog dialog;
    private final Function<String, GitHubApp.Made> trade;

    /** Keeps other users of this host, and other sites, from handing us an App of theirs. */
    private final String state = Digest.random(32);

    private final CompletableFuture<GitHubApp.Made> made = new CompletableFuture<>();

    ManifestFlow(Manifest manifest, Dialog dialog, Function<String, GitHubApp.Made> trade) {
        this.manifest = manifest;
        this.dialog = dialog;
        this.trade = trade;
    }

    GitHubApp.Made run() {
        var server =
                Disk.unchecked(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
        int port = server.getAddress().getPort();
        var here = URI.create("http://127.0.0.1:" + port);
        var form = manifest.asForm(here.resolve("/made"), state);
        server.setExecutor(Threads.IO);
        server.createContext("/", exchange -> answer(exchange, form));
        server.start();
        try {
            dialog.say("""
                    To make the GitHub App, open this in a browser that is signed in to GitHub:

                        %s/%s

                    If the browser is on another machine, paste the line below into its address bar instead. After the
                    App is made, the browser cannot load 127.0.0.1: paste the address that it then shows here.

                    data:text/html;base64,%s

                    Waiting for the App.""".formatted(
                            here,
                            state,
                            Base64.getEncoder().encodeToString(form.render().getBytes(UTF_8))));
            Threads.IO.execute(this::readPasted);
            return Threads.await(made, AppSetup.PATIENCE);
        } catch (TimeoutException e) {
            throw new Unavailable("No App was made within an hour.", e);
        } finally {
            server.stop(0);
        }
    }

    private void readPasted() {
        for (var line = dialog.line(); line.isPresent() && !made.isDone(); line = dialog.line()) {
            if (!line.get().isEmpty()) {
                redeem(line.get(), dialog::say).ifPresent(made::complete);
            }
        }
    }

    private Optional<GitHubApp.Made> redeem(String address, Consumer<String> whyNot) {
        var code = CODE.matcher(address);
        if (!code.matches() || (address.contains("state=") && !address.contains("state=" + state))) {
            whyNot.accept("That address has no code from this run of init. It should have /made?code= in it.");
            return Optional.empty();
        }
        try {
            return Optional.of(trade.apply(code.group(1)));
        } catch (Refused | Unavailable e) {
            whyNot.accept("GitHub did not hand over the App, so try that address again: " + e.getMessage());
            return Optional.empty();
        }
    }

    private void answer(HttpExchange exchange, DomContent form) throws IOException {
        var address = exchange.getRequestURI();
        var app = Optional.<GitHubApp.Made>empty();
        try (exchange) {
            if (address.getPath().equals("/" + state)) {
                show(
                        exchange,
                        200,
                        TagCreator.each(
                                p(
                                        "The daemon will act on GitHub as this App. GitHub lets you name it, and then asks which repositories it may work on."),
                                form));
            } else if (address.getPath().equals("/made") && address.toString().contains("state=" + state)) {
                var whyNot = new StringBuilder();
                app = redeem(address.toString(), whyNot::append);
                app.ifPresent(found -> exchange.getResponseHeaders()
                        .add("Location", found.installPage().toString()));
                show(exchange, app.isPresent() ? 303 : 502, p(whyNot.toString()));
            } else {
                show(exchange, 404, p("Open the address that init printed."));
            }
        } finally {
            // Only now, since the server stops at once; and even if the browser has gone, since the code is spent.
            app.ifPresent(made::complete);
        }
    }

    private static void show(HttpExchange exchange, int status, DomContent content) throws IOException {
        var page = html(
                        head(title("Set up orchestrator")),
                        body(h1("Set up orchestrator"), content)
                                .withStyle(
                                        "font: 1rem/1.5 system-ui; max-width: 36rem; margin: 4rem auto; padding: 0 1rem"))
                .withLang("en");
        var bytes = TagCreator.document(page).getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "text/html; charset=utf-8");
        exchange.getResponseHeaders().add("Cache-Control", "no-store");
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }
}
