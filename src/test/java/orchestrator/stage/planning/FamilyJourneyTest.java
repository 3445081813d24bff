package orchestrator.stage.planning;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class FamilyJourneyTest {
    @TestFactory
    Stream<DynamicTest> aSplitSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("split", w -> {
            var parent = Splits.big(w, true, Splits.CHAIN);
            CrashSweep.mergeUntilDone(w, parent);
            assertThat(parent.subIssues).containsExactly(2, 3);
            assertThat(w.labelHistory(w.repo.issue(3))).containsOnlyOnce("blocked", "ready", "done");
            assertThat(Splits.parks(w)).isEmpty();
        });
    }

    @Test
    void aFinishedChildWakesItsParentAndItsDependantAtOnce() throws InterruptedException {
        try (var w = new World()) {
            w.env.putAll(Map.of("WATCH_INTERVAL", "1", "POLL_INTERVAL", "3600"));
            var parent = Splits.big(w, false, Splits.CHAIN);
            w.poll();
            w.await("children", () -> w.stage(parent).equals("blocked"));
            for (var child : List.of(w.repo.issue(2), w.repo.issue(3))) {
                w.await("a ready child", () -> w.ready(child));
                w.repo.merge(w.pull(child));
            }
            w.await("the parent's own work", () -> w.pull(parent) != null);
            assertThat(w.files(w.pull(parent).head))
                    .contains("work/issue-1.txt", "work/issue-2.txt", "work/issue-3.txt");
            assertThat(Splits.parks(w)).isEmpty();
            assertThat(w.duplicates()).isEmpty();
        }
    }

    @TestFactory
    Stream<DynamicTest> noChildStartsEarlyOrTwiceAndTheParentAlwaysEnds() {
        return IntStream.rangeClosed(1, System.getProperty("allPoints") == null ? 2 : 12)
                .mapToObj(seed -> DynamicTest.dynamicTest("seed " + seed, () -> {
                    try (var w = new World()) {
                        playAtRandom(w, new Random(seed * 7919L));
                    }
                }));
    }

    private static void playAtRandom(World w, Random random) {
        var graph = acyclicGraph(random, 3 + random.nextInt(3));
        var parent = Splits.big(w, random.nextBoolean(), graph);
        var decomposer = w.script;
        var early = new CopyOnWriteArrayList<String>();
        w.script = run -> {
            var needed =
                    run.issue() == 1 ? IntStream.range(0, graph.size()).boxed().toList() : graph.get(run.issue() - 2);
            needed.stream()
                    .map(index -> "work/issue-" + (index + 2) + ".txt")
                    .filter(work -> run.role().equals("dev")
                            && !Files.exists(run.call().directory().resolve(work)))
                    .forEach(work -> early.add(run + " started without " + work));
            return decomposer.apply(run);
        };
        for (int tick = 0; tick < 100 && (parent.open || !w.stage(parent).equals("done")); tick++) {
            var writesLeft = new AtomicInteger(1 + random.nextInt(20));
            w.dieAt(request -> request.write() && writesLeft.decrementAndGet() == 0);
            w.tick();
            // A pull request may be merged at any stage of its review.
            w.repo.issues().stream()
                    .filter(issue -> !issue.isPull() && w.stage(issue).matches("validating|documenting|in_review"))
                    .map(w::pull)
                    .filter(pull -> pull.open && random.nextInt(3) > 0)
                    .forEach(w.repo::merge);
        }
        var family = w.repo.issues().stream().filter(issue -> !issue.isPull()).toList();
        assertThat(family)
                .as("%s", w)
                .hasSize(graph.size() + 1)
                .allMatch(issue -> w.stage(issue).equals("done"));
        assertThat(family.subList(1, family.size()))
                .allSatisfy(child -> assertThat(w.labelHistory(child)).containsOnlyOnce("ready", "implementing"));
        assertThat(early).isEmpty();
        assertThat(w.ran("plan")).hasSize(1);
        assertThat(Splits.parks(w)).isEmpty();
        assertThat(w.duplicates()).isEmpty();
    }

    /** Each child may depend on those before it in a shuffled order, so there are forward references too. */
    private static List<List<Integer>> acyclicGraph(Random random, int size) {
        var order = new ArrayList<>(IntStream.range(0, size).boxed().toList());
        Collections.shuffle(order, random);
        return IntStream.range(0, size)
                .mapToObj(child -> order.subList(0, order.indexOf(child)).stream()
                        .filter(earlier -> random.nextBoolean())
                        .toList())
                .toList();
    }
}
