package orchestrator.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Fault;
import orchestrator.world.Sample;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A host is lost for good just after one of its writes, and another with an empty disk sees the issue through. */
class TakeoverTest {
    @TestFactory
    Stream<DynamicTest> anIssueEndsTheSameWhereverItsHostIsLost() throws SQLException {
        var clean = journey(0);
        return Sample.of(
                1,
                IntStream.rangeClosed(1, clean.writes)
                        .mapToObj(write -> DynamicTest.dynamicTest(
                                "takeover: host lost at write " + write,
                                () -> assertThat(journey(write).runs)
                                        .as("at most the last run is made again")
                                        .isBetween(clean.runs, clean.runs + 1))));
    }

    private record Cost(int writes, int runs) {}

    /** From a new issue, through one fix round, to its merge. */
    private static Cost journey(int fatalWrite) throws SQLException {
        try (var fleet = new TestFleet()) {
            var w = fleet.w;
            w.script =
                    run -> run.role().equals("review") && w.ran("dev", "fixing").isEmpty()
                            ? Replies.verdict(run.call().directory(), "CHANGES_REQUESTED", "1. Tidy up.", "true")
                            : null;
            var writes = new AtomicInteger();
            var dead = new AtomicBoolean();
            w.github.faults = request -> dead.get()
                    ? Optional.of(Fault.REFUSED)
                    : Optional.of(Fault.HUNG_UP)
                            .filter(any ->
                                    request.write() && writes.incrementAndGet() == fatalWrite && !dead.getAndSet(true));
            var issue = w.open("Add the widget");
            BooleanSupplier ended = () -> {
                if (w.ready(issue) && w.pull(issue).open) {
                    w.repo.merge(w.pull(issue));
                }
                return w.parked(issue) || (w.stage(issue).equals("done") && !issue.open);
            };

            var first = fleet.host().poll();
            fleet.await("it has ended, or its host is lost", () -> dead.get() || ended.getAsBoolean());
            first.stop();
            if (dead.get()) {
                fleet.expire(first);
                w.heal();
                fleet.host().poll();
                fleet.await("it has ended", ended);
            }

            assertThat(w.parked(issue)).as("%s", w).isFalse();
            assertThat(w.files("main")).contains("work/issue-" + issue.number + ".txt");
            assertThat(w.duplicates()).as("%s", w).isEmpty();
            return new Cost(writes.get(), w.runs.size());
        }
    }
}
