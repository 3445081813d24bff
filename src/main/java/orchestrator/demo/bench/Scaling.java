package orchestrator.demo.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import orchestrator.config.BadSettings;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.process.Threads;

/**
 * Gives one host and four the same issues, at the same time and each in a repository of its own, with agents that
 * sleep. Every host has one slot, and the one that is alone has no database.
 */
final class Scaling {
    private static final int RUNS_AN_ISSUE = 4;

    /** The seconds are from opening the issues to the last ready ping. */
    record Compared(
            long agentSeconds,
            double oneHostSeconds,
            double fourHostsSeconds,
            double speedUp,
            Map<String, Integer> runsByHost,
            long repeatedRuns,
            List<String> duplicates,
            Map<String, Long> quotaPerIssue)
            implements Benchmark.Figures {
        @Override
        public boolean sound() {
            return repeatedRuns == 0 && duplicates.isEmpty();
        }
    }

    private final Rig rig;
    private final Map<String, Integer> runsByHost = new ConcurrentSkipListMap<>();
    private final Map<String, Long> quota = new ConcurrentHashMap<>();

    Scaling(Rig rig) {
        this.rig = rig;
    }

    Compared run() {
        if (rig.repositories.size() != 2) {
            throw new BadSettings(
                    List.of("scaling needs --repositories 2: one for the host that is alone, and one for the four"));
        }
        var sleep = rig.sizes.measured();
        int issues = rig.sizes.issues();
        rig.script = (call, usual) -> {
            runsByHost.merge(Hosts.of(call), 1, Integer::sum);
            return usual.after("sleep " + sleep.toSeconds() + "; " + usual.shell());
        };
        var settings = Map.of(
                "MAX_PARALLEL_ISSUES_GLOBAL", "1", "MAX_PARALLEL_ISSUES_PER_REPO", Integer.toString(Hosts.COUNT));
        try (var hosts = new Hosts(rig)) {
            hosts.start("alone", rig.repositories.subList(0, 1), settings);
            hosts.startFleet(rig.repositories.subList(1, 2), settings);
            await(
                    "every host polls",
                    Duration.ofMinutes(5),
                    () -> hosts.logged(": polling").size() == hosts.all.size());
            rig.deployment.github.listener = this::count;
            long began = System.nanoTime();
            var items = IntStream.range(0, 2 * issues).mapToObj(rig::open).toList();
            var patience = sleep.plusSeconds(15).multipliedBy((long) issues * RUNS_AN_ISSUE);
            var seconds = Threads.map(rig.repositories, repository -> {
                await(
                        "every issue is ready to merge",
                        patience,
                        () -> items.stream()
                                .filter(item -> item.repository() == repository)
                                .allMatch(Rig.Item::pinged));
                return Rig.secondsSince(began);
            });
            return new Compared(
                    sleep.toSeconds(),
                    seconds.get(0),
                    seconds.get(1),
                    Math.round(100 * seconds.get(0) / seconds.get(1)) / 100.0,
                    runsByHost,
                    rig.runs.values().stream()
                            .mapToLong(runs -> Math.max(0, runs - RUNS_AN_ISSUE))
                            .sum(),
                    rig.duplicates(),
                    quota.entrySet().stream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey, spent -> spent.getValue() / issues, Long::sum, TreeMap::new)));
        }
    }

    private void count(LocalGitHub.Served served) {
        var request = served.request();
        if (!request.git() && served.status() != 304) {
            var side = request.path().contains(rig.repositories.get(0).slug) ? "one_host" : "four_hosts";
            quota.merge(side, 1L, Long::sum);
            quota.merge(side + "_creating", request.method().equals("POST") ? 1L : 0L, Long::sum);
        }
    }

    private static void await(String what, Duration patience, BooleanSupplier holds) {
        if (!Hosts.await(patience, holds)) {
            throw new IllegalStateException("The benchmark waited in vain until " + what);
        }
    }
}
