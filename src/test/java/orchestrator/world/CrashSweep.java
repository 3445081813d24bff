package orchestrator.world;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.upgrade.Recording;
import org.junit.jupiter.api.DynamicTest;

/**
 * Plays a journey once without a fault, then again with a fault at one of its writes: the daemon dies just after it,
 * its answer is lost, it is refused, or reads lag behind it. Each time the journey must end the same, with nothing
 * posted twice and no agent run repeated. {@link Sample} says which writes and faults are tried.
 */
public final class CrashSweep {
    private static final int SAMPLE = 1;

    private enum Kind {
        DEATH,
        LOST_ANSWER,
        REFUSAL,
        LAG
    }

    private record Point(int write, Kind kind) {
        @Override
        public String toString() {
            return kind + " at write " + write;
        }
    }

    private CrashSweep() {}

    /** The journey arranges the world, drives it to its end, and asserts on that end. */
    public static Stream<DynamicTest> of(String name, Consumer<World> journey) {
        int writes;
        List<String> cleanRuns;
        try (var world = new World()) {
            Recording.ifAsked(world, name, journey);
            assertThat(world.duplicates()).isEmpty();
            writes = (int) List.copyOf(world.requests).stream()
                    .filter(served -> served.request().write())
                    .count();
            cleanRuns = runs(world);
        }
        return Sample.of(
                SAMPLE,
                IntStream.rangeClosed(1, writes)
                        .boxed()
                        .flatMap(write -> Arrays.stream(Kind.values()).map(kind -> new Point(write, kind)))
                        .map(point -> DynamicTest.dynamicTest(name + ": " + point, () -> {
                            try (var world = new World()) {
                                var hit = inject(world, point);
                                journey.accept(world);
                                assertThat(world.duplicates())
                                        .as("duplicates after %s, %s", point, hit)
                                        .isEmpty();
                                assertThat(runs(world))
                                        .as("runs after %s, %s", point, hit)
                                        .isEqualTo(cleanRuns);
                            }
                        })));
    }

    /** Ticks until the issue is done, merging each pull request as its ping appears. */
    public static void mergeUntilDone(World world, LocalIssue issue) {
        world.until("done", () -> {
            world.repo.issues().stream()
                    .filter(each -> !each.isPull() && world.ready(each) && world.pull(each).open)
                    .forEach(each -> world.repo.merge(world.pull(each)));
            return world.stage(issue).equals("done") && !issue.open;
        });
    }

    private static AtomicReference<Exchange> inject(World world, Point point) {
        var count = new AtomicInteger();
        var hit = new AtomicReference<Exchange>();
        Predicate<Exchange> chosen = request ->
                request.write() && count.incrementAndGet() == point.write && hit.compareAndSet(null, request);
        switch (point.kind) {
            case DEATH -> world.dieAt(chosen);
            case LOST_ANSWER -> world.fail(chosen, Fault.ANSWER_LOST);
            case REFUSAL -> world.fail(chosen, Fault.REFUSED);
            case LAG -> Lag.behind(world, chosen);
        }
        return hit;
    }

    private static List<String> runs(World world) {
        return world.runs.stream()
                .map(run -> run.role() + "/" + run.stage())
                .sorted()
                .toList();
    }
}
