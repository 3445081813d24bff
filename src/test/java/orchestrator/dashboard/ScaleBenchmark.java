package orchestrator.dashboard;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.agent.Replay;
import orchestrator.analytics.LogLine;
import orchestrator.analytics.OwnCommand;
import orchestrator.analytics.postgres.LocalPostgres;
import orchestrator.dashboard.sample.SampleHistory;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The figures of docs/observability.md. Its name keeps it out of the suite: run it with {@code ./mvnw -Dquick test
 * -Dtest=ScaleBenchmark -Drecords=1000000}. Each command is a process of its own, with the launcher's flags.
 */
class ScaleBenchmark {
    private static final int RECORDS = Integer.getInteger("records", 100_000);
    private static final int RECORDS_AN_ISSUE = 30;
    private static final int REPEATS = 5;
    private static final List<String> PAGES = List.of(
            "/", "/analytics", "/analytics?range=30d", "/analytics?range=all", "/analytics?range=all&role=reviewer");

    @TempDir
    Path folder;

    private final HttpClient http = HttpClient.newHttpClient();

    @Test
    void measure() throws Exception {
        var replay = new Replay(folder);
        var file = folder.resolve("logs/analytics.jsonl");
        var newest = generate(replay, file);
        var pages = Stream.concat(
                        PAGES.stream(),
                        Stream.of("/issue?repo=" + Json.text(newest, "repo") + "&issue=" + newest.path("issue")))
                .toList();
        System.out.printf("%,d records, %d MB%n", RECORDS, Files.size(file) / 1_000_000);
        browse("file", replay, pages);

        replay.env.put("ANALYTICS_DB_URL", LocalPostgres.get().newDatabase());
        for (var sync : List.of("first sync", "repeated sync")) {
            long own = childrenCpu(ProcessHandle.current().pid());
            long server = childrenCpu(LocalPostgres.get().pid());
            measure(sync, () -> {
                var process = start(replay, "analytics", "sync");
                System.out.println(process.inputReader().readLine());
                assertThat(process.waitFor()).isZero();
            });
            LocalPostgres.query(replay.env.get("ANALYTICS_DB_URL"), "SELECT pg_sleep(1)");
            System.out.printf(
                    "  CPU: %.1f s, and PostgreSQL %.1f s%n",
                    (childrenCpu(ProcessHandle.current().pid()) - own) / 100.0,
                    (childrenCpu(LocalPostgres.get().pid()) - server) / 100.0);
        }
        browse("database", replay, pages);

        replay.env.putAll(Map.of(
                "ANALYTICS_DB_URL",
                "off",
                "ANALYTICS_LOG_PATH",
                "off",
                "TRAJECTORY_LOG_PATH",
                folder + "/trajectories.jsonl"));
        var id = generateTrajectories(folder.resolve("trajectories.jsonl"), newest);
        browse(
                "trajectories of " + RECORDS / 1000 + " MB",
                replay,
                List.of("/trajectories", "/run?id=" + id, "/trajectories?q=needle"));
    }

    /** Ninety days of sample history, cut to the exact count. Gives its last record. */
    private static JsonNode generate(Replay replay, Path file) throws IOException {
        var whole = file.resolveSibling("whole.jsonl");
        replay.env.putAll(Map.of("ANALYTICS_LOG_PATH", whole.toString(), "TRACK_SKILL_TRIGGERS", "on"));
        SampleHistory.write(replay.configuration().host(), Instant.now(), 90, RECORDS / RECORDS_AN_ISSUE + 1);
        replay.env.remove("ANALYTICS_LOG_PATH");
        var last = "";
        try (var lines = Files.newBufferedReader(whole);
                var out = Files.newBufferedWriter(file)) {
            for (int count = 0; count < RECORDS; count++) {
                last = lines.readLine();
                out.write(requireNonNull(last) + "\n");
            }
        }
        Files.delete(whole);
        return Json.parse(last);
    }

    /** Runs of 100 kB, a kilobyte for each analytics record. Gives the first one's id. */
    private static String generateTrajectories(Path file, JsonNode envelope) throws IOException {
        var record = ((ObjectNode) envelope.deepCopy())
                .put("event", "agent_trajectory")
                .put("output", "Done.");
        var steps = record.putArray("steps");
        IntStream.range(0, 100)
                .forEach(step -> steps.addObject()
                        .put("kind", "tool_result")
                        .put("content", "a line of the build's output\n".repeat(32)));
        try (var out = Files.newBufferedWriter(file)) {
            for (int run = 0; run < RECORDS / 100; run++) {
                out.write(record.put("issue", run + 1) + "\n");
            }
        }
        try (var channel = FileChannel.open(file)) {
            return Long.toHexString(LogLine.at(channel, 0).orElseThrow().fingerprint());
        }
    }

    private void browse(String source, Replay replay, List<String> pages) throws Exception {
        var process = start(replay, "dashboard", "--port", "0", "--log-level", "WARNING");
        try {
            var url = URI.create(process.inputReader().readLine().replaceFirst(".* ", ""));
            measure(source + ": load", () -> get(url.resolve(pages.get(1))));
            System.out.printf("  CPU since its start: %.1f s%n", cpu(process) / 1e9);
            for (var page : pages) {
                var times = new ArrayList<Long>();
                long before = cpu(process);
                for (int i = 0; i < REPEATS; i++) {
                    long began = System.nanoTime();
                    get(url.resolve(page));
                    times.add((System.nanoTime() - began) / 1_000_000);
                }
                Collections.sort(times);
                System.out.printf(
                        "  %s: median %d ms, worst %d ms, CPU %d ms%n",
                        page,
                        times.get(REPEATS / 2),
                        times.get(REPEATS - 1),
                        (cpu(process) - before) / REPEATS / 1_000_000);
            }
            Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM"))
                    .forEach(System.out::println);
        } finally {
            process.destroy();
        }
    }

    private interface Work {
        void run() throws Exception;
    }

    private static void measure(String what, Work work) throws Exception {
        long began = System.nanoTime();
        work.run();
        System.out.printf(
                "%s: %.1f s at a load of %.1f%n",
                what,
                (System.nanoTime() - began) / 1e9,
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    private void get(URI url) throws Exception {
        assertThat(http.send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
    }

    /** In hundredths of a second, of the children that have ended. */
    private static long childrenCpu(long pid) throws IOException {
        var fields = Files.readString(Path.of("/proc/" + pid + "/stat"))
                .replaceFirst(".*\\) ", "")
                .split(" ", -1);
        return Long.parseLong(fields[13]) + Long.parseLong(fields[14]);
    }

    private static long cpu(Process process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static Process start(Replay replay, String... arguments) throws IOException {
        var builder = new ProcessBuilder(OwnCommand.argv(arguments)).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().clear();
        builder.environment().putAll(replay.env);
        return builder.start();
    }
}
