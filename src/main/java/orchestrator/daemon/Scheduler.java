package orchestrator.daemon;

import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.github.Issue;
import orchestrator.github.RateLimited;
import orchestrator.github.Refused;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.workflow.Claims;
import orchestrator.workflow.Project;
import orchestrator.workflow.Resting;
import orchestrator.workflow.Turn;
import orchestrator.workflow.Workflow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one repository's passes: never two of one issue at once, and each again when its timer or backoff is due. */
final class Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final ScheduledExecutorService TIMER = timer();

    /** Passes that may be reading at once, beside those that run an agent. */
    private static final int READERS = 6;

    private static final int ATTEMPTS_IN_ONE_TICK = 3;
    private static final Duration ELDERS_HEAD_START = Duration.ofSeconds(2);

    private final Project project;
    private final Workflow workflow;
    private final Slots slots;
    private final boolean once;
    private final Duration tick;
    private final Clock clock;
    private final ExecutorService workers;
    private final Map<Integer, Entry> entries = new HashMap<>();
    private final Deque<Entry> queue = new ArrayDeque<>();
    private final Set<Entry> running = new HashSet<>();
    private boolean admitting = true;

    /** What is known of one live issue. It is memory only: a restart reads everything once. */
    private final class Entry implements Turn {
        final int number;
        final Slots.Ticket ticket;
        Resting resting = new Resting(Optional.empty(), Set.of(), Optional.empty(), false);
        Instant lastPass = Instant.EPOCH;
        Instant retryAt = Instant.EPOCH;
        int retries;
        int failures;
        boolean queued;
        boolean wokenMeanwhile;
        boolean waitingForSlot;
        boolean askedForSlot;
        boolean backingOff;

        @Nullable
        Issue listedMeanwhile;

        @Nullable
        Future<?> timer;

        Entry(int number) {
            this.number = number;
            ticket = new Slots.Ticket(project.target(), number);
        }

        @Override
        public boolean once() {
            return once;
        }

        @Override
        public boolean retryDue() {
            return !clock.instant().isBefore(retryAt);
        }

        @Override
        public boolean resumed() {
            return waitingForSlot;
        }

        @Override
        public Slot slot(Urgency urgency) {
            letEldersGoFirst(this);
            boolean taken = slots.take(ticket, urgency, () -> enqueue(this, true));
            noteAsked(this);
            if (!taken) {
                throw new NoSlot();
            }
            return () -> slots.release(ticket);
        }

        @Override
        public void wake(int issue) {
            if (!once) {
                Scheduler.this.wake(issue);
            }
        }
    }

    Scheduler(Project project, Workflow workflow, Slots slots, boolean once) {
        this.project = project;
        this.workflow = workflow;
        this.slots = slots;
        this.once = once;
        tick = project.target().settings().get(Setting.POLL_INTERVAL);
        clock = project.services().clock();
        workers = Executors.newCachedThreadPool(Threads.named("pass"));
    }

    /** Gives the issue a pass ahead of any backlog. */
    synchronized void wake(int number) {
        enqueue(entries.computeIfAbsent(number, Entry::new), true);
    }

    /** Gives the issue a pass unless its last one saw exactly this. So our own writes are no change. */
    synchronized void listed(Issue row, boolean urgent) {
        var entry = entries.computeIfAbsent(row.number(), Entry::new);
        if (running.contains(entry)) {
            entry.listedMeanwhile = row;
        } else if (isNews(entry, row)) {
            enqueue(entry, urgent);
        }
    }

    /** Wakes the known issues that this number concerns: itself, or those that watch it. */
    synchronized void touched(int number, boolean itselfToo) {
        for (var entry : entries.values()) {
            if (entry.resting.watching().contains(number) || (itselfToo && entry.number == number)) {
                enqueue(entry, true);
            }
        }
    }

    /** Wakes, behind everything else, the waiting issues that match. */
    synchronized void wakeAll(Predicate<Issue> wanted) {
        entries.values().stream()
                .filter(entry -> !entry.waitingForSlot
                        && (running.contains(entry)
                                || entry.resting.issue().filter(wanted).isPresent()))
                .sorted(Comparator.comparing(entry -> entry.number))
                .forEach(entry -> enqueue(entry, false));
    }

    /** Reads the issue that was seen longest ago, so that a change that no list shows is found in the end. */
    synchronized void wakeStalest() {
        entries.values().stream()
                .filter(entry -> !entry.queued && !entry.waitingForSlot && !running.contains(entry))
                .min(Comparator.comparing(entry -> entry.lastPass))
                .ifPresent(entry -> enqueue(entry, false));
    }

    /** While this is off, passes that are running finish and no other starts. */
    synchronized void admit(boolean admit) {
        admitting = admit;
        pump();
    }

    /** Waits until no pass is running or, while passes are admitted, due. False when the time ran out. */
    synchronized boolean awaitIdle(Duration patience) {
        return await(
                patience,
                () -> running.isEmpty()
                        && !(admitting
                                && entries.values().stream()
                                        .anyMatch(entry -> entry.queued || entry.waitingForSlot || entry.backingOff)));
    }

    synchronized void close() {
        admitting = false;
        entries.values().forEach(Scheduler::cancelTimer);
        workers.shutdownNow();
        notifyAll();
    }

    private synchronized void enqueue(Entry entry, boolean urgent) {
        if (running.contains(entry)) {
            entry.wokenMeanwhile = true;
            return;
        }
        if (!entry.queued) {
            entry.queued = true;
            queue.addLast(entry);
        }
        if (urgent && queue.removeLastOccurrence(entry)) {
            queue.addFirst(entry);
        }
        pump();
    }

    private void pump() {
        while (admitting
                && !workers.isShutdown()
                && !queue.isEmpty()
                && running.size() < READERS + project.target().parallelLimit()) {
            var entry = queue.removeFirst();
            cancelTimer(entry);
            entry.queued = false;
            entry.backingOff = false;
            entry.askedForSlot = entry.waitingForSlot;
            running.add(entry);
            workers.execute(() -> run(entry));
        }
        notifyAll();
    }

    private void run(Entry entry) {
        Runnable outcome;
        boolean waiting = false;
        try {
            var resting = workflow.pass(project, entry.number, entry);
            outcome = () -> rested(entry, resting);
        } catch (Turn.NoSlot e) {
            waiting = true;
            outcome = () -> entry.failures = 0;
        } catch (Stopping e) {
            outcome = () -> {};
        } catch (RuntimeException | VirtualMachineError e) {
            outcome = () -> failed(entry, e);
        }
        if (!waiting) {
            slots.release(entry.ticket);
        }
        synchronized (this) {
            running.remove(entry);
            entry.waitingForSlot = waiting;
            entry.lastPass = clock.instant();
            outcome.run();
            var listed = entry.listedMeanwhile;
            if (entry.wokenMeanwhile || (listed != null && isNews(entry, listed))) {
                enqueue(entries.computeIfAbsent(entry.number, number -> entry), true);
            }
            entry.wokenMeanwhile = false;
            entry.listedMeanwhile = null;
            pump();
        }
    }

    private void rested(Entry entry, Resting resting) {
        var now = clock.instant();
        entry.resting = resting;
        entry.failures = 0;
        if (!resting.retry()) {
            entry.retries = 0;
        } else if (entry.retryDue()) {
            entry.retryAt = now.plus(tick.multipliedBy(1L << Math.min(4, entry.retries++)));
        }
        var wakeAt = Stream.concat(
                        resting.wakeAt().stream(), resting.retry() ? Stream.of(entry.retryAt) : Stream.empty())
                .min(Comparator.naturalOrder());
        if (wakeAt.isPresent() && !once) {
            wakeAt(entry, wakeAt.get());
        } else if (resting.issue()
                .filter(issue -> Watch.stillLive(issue, resting))
                .isEmpty()) {
            entries.remove(entry.number);
        }
    }

    private void failed(Entry entry, Throwable failure) {
        var name = project.target().slug() + "#" + entry.number;
        if (failure instanceof Claims.Taken) {
            LOG.debug("{}: {}", name, failure.getMessage());
        } else if (failure instanceof Unavailable
                || failure instanceof Refused
                || failure instanceof UncheckedIOException) {
            LOG.warn("{}: will be tried again: {}", name, failure.getMessage());
        } else {
            LOG.error("{}: the pass failed and will be tried again", name, failure);
        }
        var backoff = Collections.min(List.of(Duration.ofMillis(250L << Math.min(12, entry.failures++)), tick));
        var at = failure instanceof RateLimited limited
                ? limited.until()
                : clock.instant().plus(backoff);
        if (!once
                || (entry.failures < ATTEMPTS_IN_ONE_TICK
                        && at.isBefore(clock.instant().plusSeconds(10)))) {
            entry.backingOff = true;
            wakeAt(entry, at);
        }
    }

    private void wakeAt(Entry entry, Instant time) {
        entry.timer = TIMER.schedule(
                () -> enqueue(entry, false),
                Duration.between(clock.instant(), time).toMillis() + 5,
                TimeUnit.MILLISECONDS);
    }

    private static boolean isNews(Entry entry, Issue row) {
        return entry.resting
                .issue()
                .filter(seen -> seen.equals(row) || seen.updatedAt().isAfter(row.updatedAt()))
                .isEmpty();
    }

    /** Passes that begin together reach for a slot oldest first, whichever of them GitHub answers sooner. */
    private synchronized void letEldersGoFirst(Entry entry) {
        await(
                ELDERS_HEAD_START,
                () -> entry.askedForSlot
                        || running.stream().noneMatch(other -> other.number < entry.number && !other.askedForSlot));
    }

    private synchronized void noteAsked(Entry entry) {
        entry.askedForSlot = true;
        notifyAll();
    }

    private boolean await(Duration patience, BooleanSupplier condition) {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
        return condition.getAsBoolean();
    }

    private static void cancelTimer(Entry entry) {
        if (entry.timer != null) {
            entry.timer.cancel(false);
        }
    }

    private static ScheduledExecutorService timer() {
        var timer = new java.util.concurrent.ScheduledThreadPoolExecutor(1, Threads.named("timer"));
        timer.setRemoveOnCancelPolicy(true);
        return timer;
    }
}
