package orchestrator.analytics.postgres;

import static java.util.stream.Collectors.joining;
import static orchestrator.analytics.postgres.LocalPostgres.query;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.analytics.OwnCommand;
import orchestrator.process.Command;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnalyticsSyncTest {
    private static final String RUN = """
            {"ts":"2026-09-01T12:00:00+00:00","repo":"acme/café","issue":7,"event":"agent_exit","duration_s":12.0,"cost_usd":0.00005,"models":["m1","m2"],"timed_out":false,"x":{"b":null,"a":"😀"}}
            """;

    @TempDir
    Path folder;

    private Path file;
    private String url;

    @BeforeEach
    void start() throws Exception {
        file = folder.resolve("analytics.jsonl");
        url = LocalPostgres.get().newDatabase();
    }

    @Test
    void createsTheSchemaAndStoresEachSoundRecordOnce() throws Exception {
        var bad = Stream.of(
                        "\"exit_code\":\"x\"",
                        "\"turns\":3000000000",
                        "\"cost_usd\":1e12",
                        "\"x\":\"\\u0000\"",
                        "\"x\":\"\\ud83d\"",
                        "\"x\":1e999",
                        "\"ts\":\"2026-02-30\"",
                        "\"repo\":\"\"",
                        "\"issue\":null",
                        "\"stage\":5")
                .map(member -> entry(1).replace("}", "," + member + "}"))
                .collect(joining());
        Files.writeString(
                file,
                "\ufeff" + RUN + "\n[1]\n" + bad + RUN
                        + "{\"ts\":\"2026-09-02 01:00:00\",\"repo\":\"a\\\\b\\tc\",\"issue\":\"7\",\"event\":\"novel\",\"stage\":null}\r\n");

        assertThat(sync(url)).isEqualTo(new AnalyticsSync.Counts(2, 1, 11, 15));

        assertThat(
                        query(
                                url,
                                "SELECT content_hash, cost_usd, extras, source_line FROM analytics_events WHERE event = 'agent_exit'"))
                .containsExactly(
                        "d7fc957c6a74cd072465b3071e968f873191c927a497e9d579b1b76132759812|0.0000500000|{\"x\": {\"a\": \"😀\", \"b\": null}}|1");
        assertThat(
                        query(
                                url,
                                "SELECT ts AT TIME ZONE 'UTC', repo, issue, extras FROM analytics_events WHERE event = 'novel'"))
                .containsExactly("2026-09-02 01:00:00|a\\b\tc|7|null");
        assertThat(query(url, "SELECT model, has_cost, failed FROM analytics_agent_runs"))
                .containsExactly("m1|t|null");
        assertThat(query(url, "SELECT day, event_count FROM analytics_daily_rollup ORDER BY 1"))
                .containsExactly("2026-09-01|1", "2026-09-02|1");
        assertThat(query(url, "SELECT count(*) FROM pg_indexes WHERE indexname LIKE 'analytics_%_idx'"))
                .containsExactly("10");
    }

    @Test
    void aRepeatMissesNothingWhateverBecameOfTheFileOrTheDatabase() throws Exception {
        Files.writeString(file, entry(1) + entry(2) + entry(3).substring(0, 20));
        assertThat(sync(url)).isEqualTo(new AnalyticsSync.Counts(2, 0, 1, 3));

        Files.writeString(file, entry(1) + entry(2) + entry(3));
        assertThat(sync(url)).isEqualTo(new AnalyticsSync.Counts(1, 2, 0, 3));

        var attempts = query(url, "SELECT last_value FROM analytics_events_id_seq");
        assertThat(sync(url)).isEqualTo(new AnalyticsSync.Counts(0, 3, 0, 3));
        assertThat(query(url, "SELECT last_value FROM analytics_events_id_seq"))
                .as("nothing was sent again")
                .isEqualTo(attempts);

        Files.writeString(file, entry(2) + entry(3) + entry(4));
        assertThat(sync(url)).isEqualTo(new AnalyticsSync.Counts(1, 2, 0, 3));

        query(url, "DELETE FROM analytics_events WHERE issue = 2");
        assertThat(sync(url).inserted()).isEqualTo(1);
        assertThat(sync(LocalPostgres.get().newDatabase()).inserted()).isEqualTo(3);
    }

    @Test
    void anExistingSchemaIsLeftAloneAndMayBeReachedOnItsSocketByARoleThatOnlyInserts() throws Exception {
        Files.writeString(file, entry(1));
        sync(url);
        query(
                url,
                "ALTER TABLE analytics_events ADD total_tokens bigint; DROP VIEW analytics_agent_runs; CREATE VIEW analytics_agent_runs AS SELECT 42;"
                        + "CREATE ROLE writer LOGIN; GRANT SELECT, INSERT ON analytics_events TO writer; GRANT USAGE ON analytics_events_id_seq TO writer");
        Files.writeString(
                file,
                IntStream.rangeClosed(1, 3000)
                        .mapToObj(AnalyticsSyncTest::entry)
                        .collect(joining()));
        var server = LocalPostgres.get().server;

        assertThat(sync("host=%s port = %d user=writer dbname='%s'"
                                .formatted(server.folder, server.port, url.replaceFirst(".*/", "")))
                        .inserted())
                .isEqualTo(2999);
        assertThat(query(url, "SELECT * FROM analytics_agent_runs")).containsExactly("42");
    }

    @Test
    void theCommandsNeedNoTokenAndNeverPrintAPassword() throws Exception {
        Files.writeString(file, entry(1) + "oops\n");

        var good = command("sync");
        assertThat(good.output())
                .matches(
                        "[\\d: -]{19} UTC analytics_sync: inserted=1 duplicate=0 malformed=1 total_lines=2 duration_s=\\d+\\.\\d{3}\\s*");
        assertThat(good.errors()).contains("Line 2 of " + file + " is skipped");

        var refused = command("sync", "--log-level", "DEBUG", "--db-url", url + "?password=hunter2");
        assertThat(refused.exit()).isEqualTo(1);
        assertThat(refused.errors())
                .contains("password authentication failed")
                .doesNotContain("hunter2", "w%2Frd", LocalPostgres.PASSWORD);

        assertThat(command("prune").output()).contains("trajectory_prune: removed=1");
        assertThat(file).hasContent("oops");
    }

    private Command.Result command(String... arguments) {
        var argv = new ArrayList<>(OwnCommand.argv("analytics"));
        argv.addAll(List.of(arguments));
        var environment = Map.of(
                "HOME",
                folder.toString(),
                "ORCHESTRATOR_SKIP_DOTENV",
                "on",
                "LOG_DIR",
                folder.toString(),
                "TRAJECTORY_LOG_PATH",
                file.toString(),
                "ANALYTICS_DB_URL",
                url);
        return new Command(argv, Path.of("").toAbsolutePath(), environment, Duration.ofMinutes(2)).run();
    }

    private AnalyticsSync.Counts sync(String address) throws Exception {
        return AnalyticsSync.run(file, new Libpq(address, Map.of()));
    }

    private static String entry(int issue) {
        return "{\"ts\":\"2020-09-01T12:00:00+00:00\",\"repo\":\"a/b\",\"issue\":" + issue
                + ",\"event\":\"stage_enter\"}\n";
    }
}
