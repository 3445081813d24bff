package orchestrator.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.analytics.Sinks;
import orchestrator.config.BadSettings;
import orchestrator.config.Setting;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.ThrowawayPostgres;
import orchestrator.process.Threads;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private final World w = new World();
    private final int port = ThrowawayPostgres.freePort();
    private final HttpClient client = HttpClient.newHttpClient();

    @AfterEach
    void stop() {
        w.close();
    }

    @Test
    void runsAndParksAreCountedAndHealthFollowsGitHub() throws InterruptedException {
        w.env.putAll(Map.of("METRICS_ADDRESS", " " + port, "DECOMPOSE", "off", "WATCH_INTERVAL", "1"));
        w.script = run -> ScriptedAgents.Reply.saying("Which colour?");
        w.open("One");
        w.open("Two");
        var sinks = new Sinks(w.wiring().configuration(), w.clock);
        var daemon = w.wiring().daemon(sinks);
        try {
            assertThat(get("/healthz").statusCode()).isEqualTo(503);
            Threads.IO.execute(daemon::poll);
            w.await(
                    "both wait for a person",
                    () -> get("/metrics")
                            .body()
                            .contains("orchestrator_issues_needing_person{repo=\"acme/widgets\"} 2.0"));

            assertThat(get("/metrics")
                            .body()
                            .replace("repo=\"acme/widgets\"", "R")
                            .lines())
                    .contains(
                            "orchestrator_issues{R,stage=\"implementing\"} 2.0",
                            "orchestrator_issues{R,stage=\"fixing\"} 0.0",
                            "orchestrator_runs_total{backend=\"claude\",R,result=\"ok\",role=\"developer\"} 2.0",
                            "orchestrator_parks_total{reason=\"agent_question\",R} 2.0",
                            "orchestrator_queue_wait_seconds_count{R} 2",
                            "orchestrator_queued_issues{R} 0.0",
                            "orchestrator_repository_served{R} 1.0")
                    .anyMatch(line -> line.startsWith("orchestrator_last_good_poll_age_seconds{R}"));
            assertThat(get("/healthz").statusCode()).isEqualTo(200);
            assertThat(get("/").statusCode()).isEqualTo(404);
            assertThatThrownBy(() -> w.wiring().daemon(sinks))
                    .isInstanceOf(BadSettings.class)
                    .hasMessageContaining("METRICS_ADDRESS");

            w.repo.reachable = false;
            w.await("health fails", () -> get("/healthz").statusCode() == 503);
            assertThat(get("/healthz").body()).startsWith("acme/widgets is not being served");
            w.repo.reachable = true;
            w.await("health is back", () -> get("/healthz").statusCode() == 200);
        } finally {
            daemon.stop();
            sinks.close();
        }
    }

    @Test
    void anAddressIsReadAsPeopleWriteIt() {
        var parser = Setting.METRICS_ADDRESS.kind().parser();
        assertThat(Stream.of("9464", ":9464", "HTTP://localhost:9464/", "[::1]:9464"))
                .map(text -> parser.apply(text).orElseThrow().getHostString())
                .containsExactly("127.0.0.1", "0.0.0.0", "localhost", "[::1]");
        for (var wrong : List.of("70000", "localhost", "a b:1", "https://localhost:1")) {
            assertThatThrownBy(() -> parser.apply(wrong)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    private HttpResponse<String> get(String path) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .build();
        return Threads.await(client.sendAsync(request, HttpResponse.BodyHandlers.ofString()));
    }
}
