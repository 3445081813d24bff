package orchestrator.daemon;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.daemon.PassQueue.Lane;
import orchestrator.engine.Claims;
import orchestrator.engine.Peers;
import orchestrator.engine.Resting;
import orchestrator.engine.Turn;
import orchestrator.github.Issue;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.state.LabelLook;

/** Runs one repository's passes as they come due, and never two of one issue at once. */
final class Scheduler {
    /** Passes that may be reading at once, beside those that run an agent. */
    private static final int READERS = 6;

    /** Fewer for the rounds, which nobody waits for. Each pass under way costs threads and memory. */
    private static final int READERS_ON_ROUNDS = 2;

    private final Target target;
    private final BiFunction<Integer, Turn, Resting> passes;
    private final SlotWaits slots;
    private final Retries retries;
    private final boolean once;
    private final ExecutorService workers = Executors.newCachedThreadPool(Threads.named("pass"));
    private final Map<Integer, LiveIssue> issues = new TreeMap<>();
    private final Map<Integer, Set<Integer>> watchers = new HashMap<>();
    private final PassQueue queue = new PassQueue();
    private final Map<Integer, Running> running = new HashMap<>();
    private final Set<Integer> commentedWhileBusy = new TreeSet<>();
    private boolean admitting = true;
    private BooleanSupplier plenty = () -> true;
    private volatile Peers peers = Peers.NONE;

    /** One pass, and what has happened since it began. */
    private final class Running implements Turn {
        final LiveIssue issue;
        final boolean resumed;

        /** What it watches is known only when it ends. */
        final Set<Integer> touched = new HashSet<>();

        boolean woken;

        /** An urgent issue keeps its slot until the pass ends, or another run would come between each two of its own. */
        Optional<Slot> kept = Optional.empty();

        Running(LiveIssue issue, boolean resumed) {
            this.issue = issue;
            this.resumed = resumed;
        }

        @Override
        public boolean once() {
            return once;
        }

        @Override
        public boolean retryDue() {
            return issue.retryDue();
        }

        @Override
        public boolean resumed() {
            return resumed;
        }

        @Override
        public boolean sawClosed() {
            synchronized (Scheduler.this) {
                return issue.sawClosed();
            }
        }

        @Override
        public Slot slot(Urgency urgency) {
            synchronized (Scheduler.this) {
                if (kept.isPresent() && admitting) {
                    return () -> {};
                }
                boolean taken = slots.take(issue.number, urgency, () -> admitting);
                Scheduler.this.notifyAll();
                if (!taken) {
                    throw new NoSlot();
                }
            }
            if (!peers.takeSlot(issue.number)) {
                slots.refused(issue.number, urgency);
                throw new NoSlot();
            }
            Slot slot = () -> {
                peers.releaseSlot(issue.number);
                slots.release(issue.number);
            };
            kept = Optional.of(slot).filter(any -> urgency == Urgency.URGENT);
            return kept.isPresent() ? () -> {} : slot;
        }

        @Override
        public void wake(int other) {
            if (!once) {
                Scheduler.this.wake(other);
            }
        }
    }

    Scheduler(Target target, BiFunction<Integer, Turn, Resting> passes, Slots slots, Clock clock, boolean once) {
        this.target = target;
        this.passes = passes;
        this.slots = new SlotWaits(slots.share(target.parallelLimit()), this, number -> enqueue(number, Lane.SLOT));
        retries = new Retries(target.slug(), clock, once, number -> enqueue(number, Lane.BACKLOG));
        this.once = once;
    }

    /** Shares the repository's slots with other hosts, and gives what they need to know and tell. */
    Peers.Listener sharedWith(Peers others) {
        peers = others;
        return new Peers.Listener() {
            @Override
            public Optional<Peers.Place> firstWaiting() {
                return slots.share().firstWaiting();
            }

            @Override
            public void slotsElsewhere(int count) {
                slots.share().takenElsewhere(count);
            }

            @Override
            public void available(int issue) {
                if (!once) {
                    enqueue(issue, Lane.BACKLOG);
                }
            }

            @Override
            public void resumed() {
                retryNow();
            }
        };
    }

    /** Gives the issue a pass ahead of any backlog. */
    synchronized void wake(int number) {
        enqueue(issue(number).number, Lane.NEWS);
    }

    /** Gives the issue a pass unless its last one saw exactly this. Only news disturbs a wait for a slot. */
    synchronized void listed(Issue row, Lane lane) {
        if (issue(row.number()).list(row)
                && (lane == Lane.NEWS ? !running.containsKey(row.number()) : !busy(row.number()))) {
            enqueue(row.number(), lane == Lane.BACKLOG && LabelLook.urgent(row.labels()) ? Lane.NEWS : lane);
        }
    }

    synchronized boolean knows(int number) {
        return issues.containsKey(number);
    }

    /** Wakes the issues that watch this number, and those of the others that are known. */
    synchronized void touched(int number, Set<Integer> others) {
        running.values().forEach(pass -> pass.touched.add(number));
        Stream.concat(watchers.getOrDefault(number, Set.of()).stream(), others.stream())
                .distinct()
                .forEach(concerned -> enqueue(concerned, Lane.NEWS));
    }

    /** Someone has written on this issue or pull request. An issue may have opened one since it last said what it watches. */
    synchronized void commentedOn(int number) {
        issues.values().stream()
                .filter(issue -> busy(issue.number)
                        && (issue.number == number
                                || issue.watching().contains(number)
                                || !(knows(number) || watchers.containsKey(number))))
                .forEach(issue -> commentedWhileBusy.add(issue.number));
        touched(number, Set.of(number));
    }

    /** The issues that may have a new comment and can get no pass for it now. Each is given once. */
    synchronized List<Integer> takeCommentedWhileBusy() {
        var taken = List.copyOf(commentedWhileBusy);
        commentedWhileBusy.clear();
        return taken;
    }

    /** Wakes, behind everything else, the issues that match. One that is busy is asked when it comes to rest. */
    synchronized void wakeAll(Predicate<Issue> wanted) {
        for (var issue : issues.values()) {
            if (busy(issue.number)) {
                issue.wanted.add(wanted);
            } else if (issue.matches(wanted)) {
                enqueue(issue.number, Lane.ROUNDS);
            }
        }
    }

    /** Reads the issue that was seen longest ago, so that a change that no list shows is found in the end. */
    synchronized void wakeStalest() {
        issues.values().stream()
                .filter(issue -> !queue.has(issue.number) && !busy(issue.number))
                .min(Comparator.comparing(LiveIssue::lastPass))
                .ifPresent(issue -> enqueue(issue.number, Lane.ROUNDS));
    }

    /** For each close that no pass can record at once, the work of having it recorded. That work takes no lock. */
    synchronized List<Runnable> unrecordedCloses(IntConsumer record) {
        var work = new ArrayList<Runnable>();
        for (var issue : issues.values()) {
            issue.unrecordedCloses()
                    .ifPresent(closes -> work.add(() -> {
                        record.accept(issue.number);
                        closesRecorded(issue, closes);
                    }));
        }
        return work;
    }

    /** An outage has ended, so no failed pass need wait out its backoff. */
    synchronized void retryNow() {
        queue.succeeded();
        retries.backingOff().forEach(number -> queue.add(number, Lane.BACKLOG));
        pump();
    }

    /** Takes up the rounds if the limits now allow them, and goes on for as long as they do. */
    synchronized void makeRoundsWhile(BooleanSupplier allowed) {
        plenty = allowed;
        pump();
    }

    /** While this is off no pass starts, and those that are running end before their next agent or command. */
    synchronized void admit(boolean admit) {
        admitting = admit;
        pump();
    }

    /** Waits until no pass is running or, while passes are admitted, due. False when the time ran out. */
    synchronized boolean awaitIdle(Duration patience) {
        return Threads.await(
                this,
                patience,
                () -> running.isEmpty()
                        && (!admitting
                                || (queue.isEmpty()
                                        && slots.isEmpty()
                                        && retries.backingOff().isEmpty())));
    }

    synchronized void close() {
        admitting = false;
        issues.values().forEach(issue -> issue.setTimer(null));
        workers.shutdownNow();
        notifyAll();
    }

    private LiveIssue issue(int number) {
        return issues.computeIfAbsent(
                number, key -> new LiveIssue(key, target.settings().get(Setting.POLL_INTERVAL)));
    }

    private boolean busy(int number) {
        return running.containsKey(number) || slots.has(number);
    }

    private synchronized void enqueue(int number, Lane lane) {
        var pass = running.get(number);
        if (pass != null) {
            pass.woken = true;
        } else if (knows(number)) {
            queue.add(number, lane);
            pump();
        }
    }

    private synchronized void closesRecorded(LiveIssue issue, long closes) {
        if (issue.closesRecorded(closes) && !once) {
            enqueue(issue.number, Lane.NEWS);
        }
    }

    private void pump() {
        while (admitting && !workers.isShutdown()) {
            int reading = running.size() - target.parallelLimit();
            var next = queue.next(reading < READERS, reading < READERS_ON_ROUNDS && plenty.getAsBoolean());
            if (next.isEmpty()) {
                break;
            }
            var pass = new Running(
                    issue(next.get()), slots.begun(next.get(), issue(next.get()).urgent()));
            retries.begun(pass.issue);
            running.put(next.get(), pass);
            workers.execute(() -> run(pass));
            if (queue.probed()) {
                Retries.afterProbe(this::probeAgain);
            }
        }
        notifyAll();
    }

    private synchronized void probeAgain() {
        queue.probeAgain();
        pump();
    }

    private void run(Running pass) {
        int number = pass.issue.number;
        Runnable outcome;
        boolean waiting = false;
        try {
            var resting = passes.apply(number, pass);
            outcome = () -> rested(pass, resting);
        } catch (Turn.NoSlot e) {
            waiting = true;
            outcome = () -> waits(pass.issue);
        } catch (Stopping e) {
            outcome = () -> {};
        } catch (RuntimeException | StackOverflowError e) {
            outcome = () -> failed(pass.issue, e);
        }
        pass.kept.ifPresent(Turn.Slot::close);
        if (!waiting) {
            slots.release(number);
        }
        synchronized (this) {
            running.remove(number);
            if (slots.ended(number, waiting)) {
                queue.add(number, Lane.SLOT);
            }
            outcome.run();
            if (pass.woken || pass.issue.overtaken()) {
                queue.add(number, Lane.NEWS);
            }
            pump();
        }
    }

    private void rested(Running pass, Resting resting) {
        var issue = pass.issue;
        queue.succeeded();
        watch(issue, false);
        boolean timed = retries.rested(issue, resting);
        if (!Collections.disjoint(pass.touched, issue.watching())) {
            queue.add(issue.number, Lane.NEWS);
        } else if (issue.wanted.stream().anyMatch(issue::matches)) {
            queue.add(issue.number, Lane.BACKLOG);
        }
        issue.wanted.clear();
        if (timed || issue.live() || pass.woken || issue.overtaken() || queue.has(issue.number)) {
            watch(issue, true);
        } else {
            issues.remove(issue.number);
        }
    }

    private void waits(LiveIssue issue) {
        queue.succeeded();
        issue.completed();
    }

    private void failed(LiveIssue issue, Throwable failure) {
        retries.failed(issue, failure);
        if (!once && !(failure instanceof Claims.Taken)) {
            queue.failed(issue.number);
        }
    }

    private void watch(LiveIssue issue, boolean on) {
        for (int watched : issue.watching()) {
            var those = watchers.computeIfAbsent(watched, key -> new HashSet<>());
            if (on) {
                those.add(issue.number);
            } else {
                those.remove(issue.number);
                watchers.remove(watched, Set.<Integer>of());
            }
        }
    }
}
