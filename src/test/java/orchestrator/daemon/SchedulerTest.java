package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.config.Target;
import orchestrator.engine.Resting;
import orchestrator.engine.Turn;
import orchestrator.github.Author;
import orchestrator.github.Issue;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The races between passes, listings and slots, each forced by a pass that does the other thing halfway through. */
class SchedulerTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Instant THEN = Instant.parse("2026-01-01T00:00:00Z");

    @AutoClose
    private static final World WORLD = new World();

    private static final Target TARGET =
            WORLD.wiring().configuration().targets().get(0);

    private final List<Integer> passes = new CopyOnWriteArrayList<>();
    private final Slots slots = new Slots(1);

    private Scheduler scheduler;

    @AfterEach
    void close() {
        Optional.ofNullable(scheduler).ifPresent(Scheduler::close);
    }

    @Test
    void aChangeToThePullRequestDuringTheFirstPassEarnsAnother() {
        schedule(false, (number, turn) -> {
            if (passes.size() == 1) {
                scheduler.touched(7, Set.of());
                scheduler.touched(8, Set.of());
            }
            return resting(row(number, true, 0), 7);
        });
        scheduler.listed(row(1, true, 0), PassQueue.Lane.BACKLOG);
        awaitIdle();
        assertThat(passes).containsExactly(1, 1);

        scheduler.touched(8, Set.of(8));
        scheduler.listed(row(1, true, 0), PassQueue.Lane.NEWS);
        awaitIdle();
        assertThat(passes).as("after another number, and a row that was seen").hasSize(2);
    }

    @Test
    void aReadingThatLagsBehindTheListIsTakenAgain() {
        var caughtUp = new CountDownLatch(2);
        schedule(false, (number, turn) -> {
            if (Collections.frequency(passes, number) == 1) {
                return number == 1
                        ? resting(row(1, true, 0))
                        : new Resting(Optional.empty(), Set.of(), Optional.empty(), false);
            }
            caughtUp.countDown();
            return resting(row(number, true, 5));
        });
        scheduler.listed(row(1, true, 5), PassQueue.Lane.NEWS);
        scheduler.listed(row(2, true, 5), PassQueue.Lane.NEWS);

        assertThat(Threads.await(Threads.IO.submit(() -> caughtUp.await(2, TimeUnit.MINUTES))))
                .isTrue();
    }

    @Test
    void aCloseIsRememberedUntilAPassThatBeganAfterItHasCompleted() {
        var sawClosed = new CopyOnWriteArrayList<Boolean>();
        schedule(false, (number, turn) -> {
            if (passes.size() == 1) {
                sawClosed.add(turn.sawClosed());
                scheduler.listed(row(1, false, 1), PassQueue.Lane.NEWS);
                scheduler.listed(row(1, true, 2), PassQueue.Lane.NEWS);
            }
            sawClosed.add(turn.sawClosed());
            if (passes.size() == 2) {
                throw new Unavailable("down");
            }
            return resting(row(1, true, 2));
        });
        scheduler.listed(row(1, true, 0), PassQueue.Lane.BACKLOG);
        awaitIdle();
        scheduler.listed(row(1, false, 1), PassQueue.Lane.NEWS);
        scheduler.wake(1);
        awaitIdle();

        assertThat(sawClosed)
                .as("before, during, failed, completed, after a stale row")
                .containsExactly(false, true, true, true, false);
    }

    @Test
    void aCloseDuringAPassIsHandedOutUntilItIsRecordedAndThenEarnsAPass() {
        var recorded = new CopyOnWriteArrayList<Integer>();
        var sawClosed = new CopyOnWriteArrayList<Boolean>();
        schedule(false, (number, turn) -> {
            if (passes.size() == 1) {
                scheduler.listed(row(1, false, 1), PassQueue.Lane.NEWS);
                scheduler.listed(row(1, true, 2), PassQueue.Lane.NEWS);
                scheduler
                        .unrecordedCloses(closed -> {
                            throw new Unavailable("down");
                        })
                        .forEach(work -> sawClosed.add(catchThrowable(work::run) != null && turn.sawClosed()));
                scheduler.unrecordedCloses(recorded::add).forEach(Runnable::run);
                scheduler.unrecordedCloses(recorded::add).forEach(Runnable::run);
            }
            sawClosed.add(turn.sawClosed());
            return resting(row(1, true, 2));
        });
        scheduler.listed(row(1, true, 0), PassQueue.Lane.BACKLOG);
        awaitIdle();

        assertThat(recorded).containsExactly(1);
        assertThat(sawClosed).as("refused, recorded, the next pass").containsExactly(true, false, false);
    }

    @Test
    void underOnceEachIssueTakesOneStepOldestFirstAndWithinTheCap() {
        var steps = new CopyOnWriteArrayList<Integer>();
        var active = new AtomicInteger();
        var most = new AtomicInteger();
        schedule(true, (number, turn) -> {
            try (var unused = turn.slot(Turn.Urgency.ORDINARY)) {
                most.accumulateAndGet(active.incrementAndGet(), Math::max);
                steps.add(number);
                turn.wake(1);
                active.decrementAndGet();
            }
            return resting(row(number, true, 0));
        });
        var elsewhere = slots.share(1);
        elsewhere.take(1, Turn.Urgency.ORDINARY, () -> {});
        IntStream.rangeClosed(1, 500).forEach(number -> scheduler.listed(row(number, true, 0), PassQueue.Lane.BACKLOG));
        elsewhere.release(1);
        awaitIdle();

        assertThat(steps).hasSize(500).doesNotHaveDuplicates().startsWith(1);
        assertThat(most).hasValue(1);
        assertThat(elsewhere.take(2, Turn.Urgency.ORDINARY, () -> {}))
                .as("no slot has leaked")
                .isTrue();
    }

    @Test
    void aSlotThatIsSetAsideWhileThePassIsEndingIsUsedOrGivenBack() {
        var elsewhere = slots.share(1);
        elsewhere.take(1, Turn.Urgency.ORDINARY, () -> {});
        schedule(true, (number, turn) -> {
            if (turn.resumed()) {
                throw new Unavailable("down");
            }
            try (var unused = turn.slot(Turn.Urgency.ORDINARY)) {
                return resting(row(number, true, 0));
            } finally {
                elsewhere.release(1);
            }
        });
        scheduler.listed(row(1, true, 0), PassQueue.Lane.BACKLOG);
        awaitIdle();

        assertThat(passes).as("queued, failed, done").hasSize(3);
        assertThat(elsewhere.take(2, Turn.Urgency.ORDINARY, () -> {})).isTrue();
    }

    @Test
    void whileNoneIsAdmittedAPassEndsBeforeItsNextRunAndAMovedBaseIsNotForgotten() {
        var resumed = new CopyOnWriteArrayList<Boolean>();
        var shut = new CompletableFuture<Boolean>();
        schedule(false, (number, turn) -> {
            resumed.add(turn.resumed());
            if (passes.size() == 1) {
                scheduler.admit(false);
                shut.complete(true);
            }
            turn.slot(Turn.Urgency.ORDINARY).close();
            return resting(row(number, true, 0));
        });
        scheduler.listed(row(1, true, 0), PassQueue.Lane.BACKLOG);
        shut.join();
        awaitIdle();
        assertThat(resumed).containsExactly(false);

        scheduler.wakeAll(Issue::open);
        scheduler.admit(true);
        awaitIdle();
        assertThat(resumed).containsExactly(false, true, false);
    }

    @Test
    void inAnOutageOnePassAtATimeIsTriedUntilOneSucceeds() {
        var queue = new PassQueue();
        IntStream.rangeClosed(1, 8).forEach(queue::failed);
        List.of(11, 12, 13).forEach(number -> queue.add(number, PassQueue.Lane.BACKLOG));
        queue.add(13, PassQueue.Lane.NEWS);

        assertThat(queue.next(true, true)).contains(13);
        assertThat(queue.next(true, true)).isEmpty();
        queue.add(14, PassQueue.Lane.SLOT);
        assertThat(queue.next(false, true)).as("one that holds a slot").contains(14);
        queue.succeeded();
        assertThat(List.of(queue.next(true, true), queue.next(true, true)))
                .containsExactly(Optional.of(11), Optional.of(12));
    }

    @Test
    void aFreeSlotGoesToPeopleThenToTheRepositoryServedLongestAgoThenToItsOldestIssue() {
        var one = slots.share(1);
        var other = slots.share(1);
        var served = new ArrayList<Integer>();
        one.take(1, Turn.Urgency.ORDINARY, () -> {});
        BiConsumer<Integer, Turn.Urgency> queue = (issue, urgency) -> {
            var share = issue < 10 ? one : other;
            share.take(issue, urgency, () -> {
                served.add(issue);
                share.release(issue);
            });
        };
        queue.accept(2, Turn.Urgency.BASE_REFRESH);
        List.of(4, 3, 5, 12, 11).forEach(issue -> queue.accept(issue, Turn.Urgency.ORDINARY));
        queue.accept(9, Turn.Urgency.PEOPLE);
        one.release(5);
        one.release(1);

        assertThat(served).containsExactly(9, 11, 3, 12, 4, 2);
    }

    @Test
    void anOlderIssueLeavesTheSlotToAnUrgentOneThatIsStillReading() {
        var lock = new Object();
        var waits = new SlotWaits(slots.share(1), lock, passes::add);
        synchronized (lock) {
            waits.begun(1, false);
            waits.begun(2, true);
            // It gets the lock only if the older one waits.
            new Thread(() -> {
                        synchronized (lock) {
                            waits.take(2, Turn.Urgency.URGENT, () -> true);
                            lock.notifyAll();
                        }
                    })
                    .start();

            assertThat(waits.take(1, Turn.Urgency.ORDINARY, () -> true)).isFalse();
        }
    }

    @Test
    void aRepositoryAtItsOwnCapLeavesTheOtherSlotsToOthers() {
        var three = new Slots(3);
        var narrow = three.share(1);
        var wide = three.share(5);

        assertThat(Stream.of(1, 2).map(issue -> narrow.take(issue, Turn.Urgency.PEOPLE, () -> {})))
                .containsExactly(true, false);
        assertThat(Stream.of(1, 2, 3).map(issue -> wide.take(issue, Turn.Urgency.ORDINARY, () -> {})))
                .containsExactly(true, true, false);
    }

    private void schedule(boolean once, BiFunction<Integer, Turn, Resting> pass) {
        scheduler = new Scheduler(
                TARGET,
                (number, turn) -> {
                    passes.add(number);
                    return pass.apply(number, turn);
                },
                slots,
                Clock.systemUTC(),
                once);
    }

    private void awaitIdle() {
        assertThat(scheduler.awaitIdle(PATIENCE)).isTrue();
    }

    private static Issue row(int number, boolean open, int second) {
        return new Issue(
                number,
                number,
                "",
                "",
                new Author("", false),
                open,
                List.of("in_review"),
                false,
                1,
                0,
                THEN,
                THEN.plusSeconds(second));
    }

    private static Resting resting(Issue seen, Integer... watching) {
        return new Resting(Optional.of(seen), Set.of(watching), Optional.empty(), false);
    }
}
