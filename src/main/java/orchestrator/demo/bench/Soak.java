package orchestrator.demo.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.process.Threads;
import orchestrator.state.Label;
import orchestrator.text.Digest;
import orchestrator.text.Disk;

/**
 * Takes many issues to done while GitHub fails at random. Each repository has one under way at a time, so that no merge
 * moves the base under another and every issue needs exactly four agent runs.
 */
final class Soak {
    private static final int RUNS_AN_ISSUE = 4;
    private static final int SAMPLES = 10;
    private static final double FAULT_RATE = 0.03;
    private static final List<Fault> FAULTS =
            List.of(Fault.REFUSED, Fault.ANSWER_LOST, Fault.HUNG_UP, Fault.HTML, Fault.HALF_A_BODY);

    /**
     * How the soak ended.
     *
     * @param errors lines of the log that tell of a failure that the daemon did not expect
     * @param footprints taken after each tenth of the issues
     */
    record Ended(
            double seconds,
            int done,
            List<String> parked,
            List<String> duplicates,
            long repeatedRuns,
            long faults,
            List<String> errors,
            Map<String, Double> perIssue,
            List<DaemonProcess.Footprint> footprints)
            implements Benchmark.Figures {
        @Override
        public boolean sound() {
            return parked.isEmpty() && duplicates.isEmpty() && repeatedRuns == 0 && errors.isEmpty();
        }
    }

    private final Rig rig;
    private final LocalGitHub github;
    private final Random random;
    private final Path tokenFile;
    private final AtomicLong faults = new AtomicLong();
    private final Map<Integer, Rig.Item> underWay = new ConcurrentHashMap<>();
    private final List<String> parked = new ArrayList<>();
    private volatile Instant downUntil = Instant.EPOCH;
    private int done;

    Soak(Rig rig) {
        this.rig = rig;
        github = rig.deployment.github;
        random = new Random(rig.sizes.seed());
        tokenFile = rig.deployment.folder.resolve("secrets/token");
    }

    Ended run() {
        int issues = rig.sizes.issues();
        rig.deployment.settings.remove("GITHUB_TOKEN");
        rig.deployment.settings.put("ORCHESTRATOR_TOKEN_FILE", tokenFile.toString());
        replaceToken();
        github.faults = this::fault;
        IntStream.range(0, Math.min(issues, rig.repositories.size())).forEach(n -> underWay.put(n, rig.open(n)));
        rig.start();
        long began = System.nanoTime();
        var footprints = new ArrayList<DaemonProcess.Footprint>();
        while (!underWay.isEmpty()) {
            rig.await(
                    "another issue ends",
                    () -> Map.copyOf(underWay).entrySet().stream()
                            .anyMatch(item -> ended(item.getKey(), item.getValue())));
            if ((done + parked.size()) * SAMPLES >= (footprints.size() + 1) * issues) {
                footprints.add(rig.daemon().footprint());
                upset();
            }
        }
        return new Ended(
                Rig.secondsSince(began),
                done,
                parked,
                rig.duplicates(),
                rig.runs.values().stream()
                        .mapToLong(runs -> Math.max(0, runs - RUNS_AN_ISSUE))
                        .sum(),
                faults.get(),
                rig.daemon()
                        .log()
                        .lines()
                        .filter(line -> line.contains("ERROR"))
                        .toList(),
                rig.spent().per(issues),
                footprints);
    }

    /** The maintainer's part: merges what is ready, and opens the repository's next issue when this one has ended. */
    private boolean ended(int n, Rig.Item item) {
        if (item.issue().labels.contains(Label.IN_REVIEW.wireName()) && item.pinged() && item.pull().open) {
            item.repository().merge(item.pull());
        }
        if (item.needsPerson()) {
            parked.add(item.lastWords());
        } else if (item.issue().labels.equals(List.of(Label.DONE.wireName()))) {
            done++;
        } else {
            return false;
        }
        underWay.remove(n);
        int next = n + rig.repositories.size();
        if (next < rig.sizes.issues()) {
            underWay.put(next, rig.open(next));
        }
        return true;
    }

    /** What happens rarely: an outage, a new token and a new name. */
    private void upset() {
        downUntil = Instant.now().plusSeconds(3);
        replaceToken();
        var renamed = rig.repository(random.nextInt(rig.repositories.size()));
        github.rename(renamed, "moved/repo-" + Digest.random(8));
    }

    private void replaceToken() {
        github.token = "ghp_" + Digest.random(36);
        Disk.write(tokenFile, github.token + "\n");
    }

    private Optional<Fault> fault(Exchange request) {
        double draw = random.nextDouble();
        if (draw >= FAULT_RATE && Instant.now().isAfter(downUntil)) {
            return Optional.empty();
        }
        faults.incrementAndGet();
        if (draw < FAULT_RATE / 10) {
            Threads.sleep(Duration.ofSeconds(2));
        }
        return Optional.of(
                draw < FAULT_RATE / 50 && !request.git()
                        ? Fault.limited(1)
                        : FAULTS.get(random.nextInt(FAULTS.size())));
    }
}
