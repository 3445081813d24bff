package orchestrator.daemon;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import orchestrator.engine.Claims;
import orchestrator.engine.Resting;
import orchestrator.process.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wakes an issue when its timer or its backoff after a failed pass is due. Its scheduler's lock guards it. */
final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final ScheduledExecutorService TIMER = Threads.timer("timer");
    private static final int ATTEMPTS_IN_ONE_TICK = 3;
    private static final Duration LONGEST_WAIT_IN_ONE_TICK = Duration.ofSeconds(10);
    private static final Duration BETWEEN_PROBES = Duration.ofSeconds(5);

    private final String slug;
    private final Clock clock;
    private final boolean once;
    private final IntConsumer wake;
    private final SortedSet<Integer> backingOff = new TreeSet<>();

    Retries(String slug, Clock clock, boolean once, IntConsumer wake) {
        this.slug = slug;
        this.clock = clock;
        this.once = once;
        this.wake = wake;
    }

    /** Runs this when the next pass may be let through an outage. */
    static void afterProbe(Runnable work) {
        var unused = TIMER.schedule(work, BETWEEN_PROBES.toMillis(), TimeUnit.MILLISECONDS);
    }

    void begun(LiveIssue issue) {
        backingOff.remove(issue.number);
        issue.begin(clock.instant());
    }

    /** True when the issue has another pass coming by itself. */
    boolean rested(LiveIssue issue, Resting resting) {
        var next = issue.rest(resting, clock.instant()).filter(time -> !once);
        next.ifPresent(time -> wakeAt(issue, time));
        return next.isPresent();
    }

    void failed(LiveIssue issue, Throwable failure) {
        var name = slug + "#" + issue.number;
        if (failure instanceof Claims.Elsewhere) {
            // Its owner sees what we have seen, a close included.
            issue.completed();
            return;
        }
        if (failure instanceof Claims.Taken) {
            LOG.debug("{}: {}", name, failure.getMessage());
        } else if (Poller.mayPass(failure)) {
            LOG.warn("{}: will be tried again: {}", name, failure.getMessage());
        } else {
            LOG.error("{}: the pass failed and will be tried again", name, failure);
        }
        var at = issue.fail(failure, clock.instant());
        if (!once
                || (issue.failures() < ATTEMPTS_IN_ONE_TICK
                        && at.isBefore(clock.instant().plus(LONGEST_WAIT_IN_ONE_TICK)))) {
            backingOff.add(issue.number);
            wakeAt(issue, at);
        }
    }

    /** The issues whose last pass failed and will be tried again, oldest first. */
    Set<Integer> backingOff() {
        return Collections.unmodifiableSet(backingOff);
    }

    private void wakeAt(LiveIssue issue, Instant time) {
        issue.setTimer(TIMER.schedule(
                () -> wake.accept(issue.number),
                Duration.between(clock.instant(), time).toMillis() + 5,
                TimeUnit.MILLISECONDS));
    }
}
