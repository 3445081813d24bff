package orchestrator.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import orchestrator.agent.Replay;
import orchestrator.analytics.Retention;
import orchestrator.analytics.postgres.AnalyticsSync;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.analytics.postgres.LocalPostgres;
import orchestrator.config.BadSettings;
import orchestrator.dashboard.data.Sources;
import orchestrator.world.MovableClock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DashboardServerTest {
    @TempDir
    Path folder;

    @AutoClose
    private DashboardServer server;

    @Test
    void answersOnlyReadsAndOnlyUnderItsOwnName() throws IOException {
        server = DashboardServer.start(new Replay(folder).configuration());

        assertThat(ask("GET /", "Host: LOCALHOST:9000"))
                .startsWith("HTTP/1.1 200")
                .containsIgnoringCase("content-security-policy: default-src 'none'");
        assertThat(ask("HEAD /dashboard.css", "Host: [::1]"))
                .startsWith("HTTP/1.1 200")
                .endsWith("\r\n\r\n");
        assertThat(ask("GET /", "Host: localhost.example.org")).startsWith("HTTP/1.1 403");
        assertThat(ask("GET /", "Accept: */*")).startsWith("HTTP/1.1 403");
        assertThat(ask("POST /", "Host: localhost")).startsWith("HTTP/1.1 405");
        assertThat(get("/../prices.json")).startsWith("HTTP/1.1 404");
    }

    @Test
    void servingOthersTakesAPassword() throws IOException {
        var replay = new Replay(folder);
        var open = Sources.of(replay.configuration(), Optional.empty(), SmallHistory.CLOCK);
        assertThatThrownBy(() -> new DashboardServer(open, "0.0.0.0", 0, List.of()))
                .hasMessageStartingWith("DASHBOARD_PASSWORD must be set");
        assertThatThrownBy(() -> new DashboardServer(open, "127.0.0.1", 0, List.of("box")))
                .hasMessageStartingWith("DASHBOARD_PASSWORD must be set");

        replay.env.put("DASHBOARD_PASSWORD", "sé:same");
        server = new DashboardServer(
                Sources.of(replay.configuration(), Optional.empty(), SmallHistory.CLOCK),
                "127.0.0.1",
                0,
                List.of("Box"));

        UnaryOperator<String> as = login ->
                "Host: box:80\r\nAuthorization: Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
        assertThat(ask("GET /", as.apply("anyone:sé:same"))).startsWith("HTTP/1.1 200");
        assertThat(ask("GET /", as.apply("anyone:sé"))).startsWith("HTTP/1.1 401");
        assertThat(ask("GET /", as.apply("") + "!")).startsWith("HTTP/1.1 401");
        assertThat(get("/")).startsWith("HTTP/1.1 401");
        assertThatThrownBy(() ->
                        new DashboardServer(open, "127.0.0.1", server.url().getPort(), List.of()))
                .isInstanceOf(BadSettings.class)
                .hasMessageContaining("--port");
    }

    @Test
    void whatIsMissingComesWithWhatToDo() throws IOException {
        var replay = new Replay(folder);
        replay.env.remove("WORKTREES_DIR");
        serve(replay, Optional.empty());
        assertThat(get("/")).contains("No daemon is set up here");
        assertThat(get("/analytics")).contains("No records yet", "./run.sh");
        assertThat(get("/trajectories")).contains("TRAJECTORY_LOG_PATH");

        replay.env.put("ANALYTICS_LOG_PATH", "off");
        serve(replay, Optional.empty());
        assertThat(get("/analytics")).contains("Analytics is switched off");

        serve(SmallHistory.in(folder), Optional.empty());
        assertThat(get("/analytics?repo=acme/none")).contains("Nothing in this selection");
        assertThat(get("/analytics?event=stage_enter&from=0001-01-01&to=9999-12-31&tokens=backend"))
                .contains("Merged issues")
                .doesNotContain("NaN", "Infinity");
        assertThat(get("/issue?repo=acme/web&issue=99")).contains("No records of this issue");
        assertThat(get("/run?id=1")).startsWith("HTTP/1.1 404").contains("may have been pruned");
        for (var mistake : List.of(
                "range=week",
                "from=soon",
                "from=2026-09-02&to=2026-09-01",
                "tz=Mars",
                "issue=x",
                "repo=" + "a".repeat(9000))) {
            assertThat(get("/analytics?" + mistake)).startsWith("HTTP/1.1 400");
        }
    }

    @Test
    void followsTheFileThroughAppendsPrunesAndRotation() throws IOException {
        serve(SmallHistory.in(folder), Optional.empty());
        var file = folder.resolve("logs/analytics.jsonl");
        assertThat(get("/analytics")).contains("16 records from", "1 line could not be read");

        var line = SmallHistory.enter("09T12:00", "api", 5, "ready");
        Files.writeString(file, line.substring(0, 30), StandardOpenOption.APPEND);
        assertThat(get("/analytics")).contains("16 records from", "1 line could not be read");
        Files.writeString(file, line.substring(30), StandardOpenOption.APPEND);
        assertThat(get("/analytics")).contains("17 records from");

        new Retention(file, 5).prune(SmallHistory.CLOCK.instant());
        assertThat(get("/analytics")).contains("15 records from");

        Files.writeString(file, line.repeat(100));
        assertThat(get("/analytics")).contains("1 record from", "The data is stale: the newest record is 1 d 0 h old.");
    }

    @Test
    void followsTheDatabaseFromBeforeItsFirstSync() throws Exception {
        var url = LocalPostgres.get().newDatabase();
        var database = new Libpq(url, Map.of());
        var clock = new MovableClock();
        server = new DashboardServer(
                Sources.of(SmallHistory.in(folder).configuration(), Optional.of(database), clock),
                "127.0.0.1",
                0,
                List.of());
        assertThat(get("/analytics")).contains("No records yet", "analytics sync");

        AnalyticsSync.run(folder.resolve("logs/analytics.jsonl"), database);
        assertThat(get("/analytics")).contains("16 records from");

        LocalPostgres.query(url, "DELETE FROM analytics_events WHERE issue = 4");
        clock.skip(Duration.ofMinutes(2));
        assertThat(get("/analytics")).contains("13 records from");

        serve(new Replay(folder), Optional.of(new Libpq(url + "?password=hunter2", Map.of())));
        assertThat(get("/analytics"))
                .startsWith("HTTP/1.1 503")
                .contains("password authentication failed")
                .doesNotContain("hunter2");
        assertThat(get("/")).startsWith("HTTP/1.1 200");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            page=9                        | 3 2 1
            q=THE+CAF%C3%89               | 1
            q=%22hello%22                 | 2
            q=agent_role                  |
            failed=1                      | 2
            real=1                        | 2 1
            from=2026-09-08&to=2026-09-08 | 1
            issue=%233&backend=claude     | 3
            role=reviewer                 |
            """)
    void trajectoriesAreSearchedAndFiltered(String query, String issues) throws IOException {
        serve(SmallHistory.in(folder), Optional.empty());

        assertThat(Pattern.compile("</span>#(\\d+)")
                        .matcher(get("/trajectories?" + query))
                        .results()
                        .map(issue -> issue.group(1))
                        .collect(joining(" ")))
                .isEqualTo(requireNonNullElse(issues, ""));
    }

    private void serve(Replay replay, Optional<Libpq> database) {
        Optional.ofNullable(server).ifPresent(DashboardServer::close);
        server = new DashboardServer(
                Sources.of(replay.configuration(), database, SmallHistory.CLOCK), "127.0.0.1", 0, List.of());
    }

    private String get(String path) throws IOException {
        return ask("GET " + path, "Host: 127.0.0.1");
    }

    /** By hand, since the JDK's client chooses the Host header itself. */
    private String ask(String request, String headers) throws IOException {
        try (var socket = new Socket(server.url().getHost(), server.url().getPort())) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\n" + headers + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
