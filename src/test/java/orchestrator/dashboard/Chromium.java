package orchestrator.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import orchestrator.world.Needs;

/** Headless Chromium, driven through its WebDriver. It can reach nothing but loopback. */
public final class Chromium implements AutoCloseable {
    private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process driver;
    private final String session;

    public Chromium() throws IOException {
        var browser = Needs.program("chromium");
        driver = new ProcessBuilder(Needs.program("chromedriver").toString(), "--port=0")
                .redirectErrorStream(true)
                .start();
        var port = driver.inputReader()
                .lines()
                .map(STARTED::matcher)
                .filter(Matcher::find)
                .findFirst()
                .orElseThrow()
                .group(1);
        Threads.IO.execute(() -> Disk.unchecked(() -> driver.inputReader().transferTo(Writer.nullWriter())));
        var options = Map.of(
                "binary",
                browser.toString(),
                "args",
                List.of(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--hide-scrollbars",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
        var sessions = "http://127.0.0.1:" + port + "/session";
        try {
            var wanted = Map.of(
                    "goog:chromeOptions",
                    options,
                    "acceptInsecureCerts",
                    true,
                    "timeouts",
                    Map.of("implicit", 120_000));
            session = sessions + "/"
                    + Json.text(
                            send("POST", sessions, Map.of("capabilities", Map.of("alwaysMatch", wanted))), "sessionId");
        } catch (RuntimeException | AssertionError e) {
            driver.destroy();
            throw e;
        }
    }

    public void open(URI url) {
        send("POST", session + "/url", Map.of("url", url.toString()));
    }

    /** Has this page look for news ten times as often as it does for people. */
    public void hurry() {
        script("const wait = setTimeout; window.setTimeout = (work, time, it) => wait(work, time / 10, it)");
    }

    public JsonNode script(String body) {
        return send("POST", session + "/execute/sync", Map.of("script", body, "args", List.of()));
    }

    /** Waits for the element to be there, and gives its text. */
    public String text(String xpath) {
        return send("GET", element(xpath) + "/text", Map.of()).asText();
    }

    public void click(String xpath) {
        send("POST", element(xpath) + "/click", Map.of());
    }

    public void type(String xpath, String keys) {
        send("POST", element(xpath) + "/value", Map.of("text", keys));
    }

    public JsonNode devTools(String command, Map<String, ?> parameters) {
        return send("POST", session + "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    public void resize(int width, int height) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    @Override
    public void close() {
        try {
            send("DELETE", session, Map.of());
        } finally {
            driver.destroy();
        }
    }

    private String element(String xpath) {
        return session + "/element/"
                + send("POST", session + "/element", Map.of("using", "xpath", "value", xpath))
                        .elements()
                        .next()
                        .asText();
    }

    private JsonNode send(String method, String url, Map<String, ?> body) {
        var content = method.equals("POST")
                ? HttpRequest.BodyPublishers.ofString(Json.tree(body).toString())
                : HttpRequest.BodyPublishers.noBody();
        var request = HttpRequest.newBuilder(URI.create(url))
                .method(method, content)
                .timeout(Duration.ofMinutes(3))
                .build();
        var reply = Threads.await(http.sendAsync(request, HttpResponse.BodyHandlers.ofString()));
        assertThat(reply.statusCode())
                .as(() -> body + ": " + Text.head(reply.body(), 100)
                        + (url.endsWith("/element") ? script("return document.body.innerText") : ""))
                .isEqualTo(200);
        return Json.parse(reply.body()).path("value");
    }
}
