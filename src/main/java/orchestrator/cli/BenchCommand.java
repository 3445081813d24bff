package orchestrator.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import orchestrator.config.BadSettings;
import orchestrator.demo.bench.Benchmark;
import orchestrator.demo.bench.Rig;
import orchestrator.demo.bench.Sizes;
import orchestrator.process.Signals;
import orchestrator.text.Json;
import picocli.CommandLine;

/** Measures the real daemon, in a process of its own, against a local GitHub. */
@CommandLine.Command(
        name = "bench",
        description = {
            "Measure idle cost, reaction and delivery on a local GitHub, and print one JSON line for each.",
            "Agents are scripts that answer at once, and IN_REVIEW_DEBOUNCE_SECONDS is 0."
        })
final class BenchCommand implements Callable<Integer> {
    private static final int UNSOUND = 1;

    @CommandLine.Parameters(
            paramLabel = "NAME",
            description =
                    "Any of idle, reaction, delivery, soak, fleet (a soak of four hosts) and scaling (four hosts against one). The default is the first three.")
    List<Benchmark> benchmarks = List.of(Benchmark.IDLE, Benchmark.REACTION, Benchmark.DELIVERY);

    @CommandLine.Option(
            names = "--repositories",
            paramLabel = "N",
            description = "The default is 1, but 20 for soak and 2 for scaling.")
    Optional<Integer> repositories = Optional.empty();

    @CommandLine.Option(
            names = "--issues",
            paramLabel = "N",
            description =
                    "In all repositories together. The default is 50, but 1 for delivery, 500 for soak, 200 for fleet, and 16 in each for scaling.")
    Optional<Integer> issues = Optional.empty();

    @CommandLine.Option(
            names = "--strangers",
            paramLabel = "N",
            description = "Further open issues, by people who are not on the allowlist. The default is 0.")
    int strangers;

    @CommandLine.Option(
            names = "--comments",
            paramLabel = "N",
            description = "The length of the first waiting issue's thread. The default is 4.")
    int comments = 4;

    @CommandLine.Option(
            names = "--latency-ms",
            paramLabel = "N",
            description = "Added to each answer of GitHub's. The default is 0.")
    int latencyMillis;

    @CommandLine.Option(
            names = "--seconds",
            paramLabel = "N",
            description = "How long idle is measured (120), or an agent sleeps in scaling (10).")
    Optional<Integer> seconds = Optional.empty();

    @CommandLine.Option(names = "--seed", paramLabel = "N", description = "Of a soak's faults. The default is 1.")
    long seed = 1;

    @CommandLine.Option(names = "--set", paramLabel = "NAME=VALUE", description = "A setting for the daemon.")
    Map<String, String> settings = new HashMap<>();

    private record Line(
            Benchmark bench,
            int repositories,
            int issues,
            @JsonUnwrapped Benchmark.Figures figures) {}

    @Override
    public Integer call() {
        boolean sound = true;
        for (var benchmark : benchmarks) {
            var sizes = new Sizes(
                    within("--repositories", repositories.orElse(benchmark.defaultRepositories), 1, 200),
                    within("--issues", issues.orElse(benchmark.defaultIssues), 1, 20_000),
                    within("--strangers", strangers, 0, 20_000),
                    within("--comments", comments, 1, 2500),
                    Duration.ofMillis(within("--latency-ms", latencyMillis, 0, 10_000)),
                    Duration.ofSeconds(
                            within("--seconds", seconds.orElse(benchmark == Benchmark.SCALING ? 10 : 120), 1, 86_400)),
                    seed);
            try (var rig = new Rig(Main.class, sizes, settings)) {
                Signals.onShutdown(rig::close);
                var figures = benchmark.measure(rig);
                System.out.println(Json.tree(new Line(benchmark, sizes.repositories(), sizes.issues(), figures)));
                sound &= figures.sound();
            }
        }
        return sound ? 0 : UNSOUND;
    }

    private static int within(String option, int value, int least, int most) {
        if (value < least || value > most) {
            throw new BadSettings(List.of("%s must be from %d to %d".formatted(option, least, most)));
        }
        return value;
    }
}
