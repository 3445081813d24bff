package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.event.Event;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import org.jspecify.annotations.Nullable;

/** Keeps one token inside GitHub's limits: one pause that all its requests share, and github.com's secondary budgets. */
public final class Pacing {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    /** A write that timed out on github.com can still land, so nobody looks for it sooner than this. */
    private static final Duration SETTLING = Duration.ofSeconds(3);

    private static final Pattern LIMITED = Pattern.compile("(?i)rate limit|abuse detection|submitted too quickly");

    private static final List<OtherHosts.Allowance> CREATIONS = List.of(
            new OtherHosts.Allowance(75, Duration.ofMinutes(1)), new OtherHosts.Allowance(480, Duration.ofHours(1)));

    /** GitHub allows a hundred requests at once. */
    private final Semaphore underWay = new Semaphore(90, true);

    private final Clock clock;
    private final boolean budgeted;
    private final Budget points = new Budget(850, Duration.ofMinutes(1));
    private final List<Budget> creations = CREATIONS.stream()
            .map(allowed -> new Budget(allowed.units(), allowed.span()))
            .toList();
    private final List<Budget> labels =
            List.of(new Budget(60, Duration.ofMinutes(1)), new Budget(200, Duration.ofHours(1)));
    private volatile OtherHosts others = OtherHosts.NONE;
    private volatile String account = "";
    private Instant pausedUntil = Instant.EPOCH;
    private final ClockSkew skew = new ClockSkew();
    private int refusalsInARow;
    private Event.@Nullable Quota quota;

    Pacing(Clock clock, URI api) {
        this.clock = clock;
        budgeted = "api.github.com".equalsIgnoreCase(api.getHost());
    }

    /** GitHub's budgets are an account's, whichever host and token spend them. */
    Pacing sharedWith(OtherHosts hosts, String spender) {
        others = hosts;
        account = spender;
        return this;
    }

    Duration githubAhead() {
        return skew.ahead();
    }

    public synchronized Optional<Event.Quota> quota() {
        return Optional.ofNullable(quota);
    }

    /** Whether requests that can wait, such as the watch's, should leave the rest to real work. */
    public synchronized boolean scarce() {
        var now = clock.instant();
        return now.isBefore(pausedUntil)
                || points.freeAt(300, now).isAfter(now)
                || (quota != null
                        && quota.remaining() < quota.limit() / 50
                        && quota.remaining() < 100
                        && now.isBefore(quota.reset()));
    }

    /** Whether there is enough for readings that nobody waits for. A quarter of the quota is kept from them. */
    public synchronized boolean plentiful() {
        var now = clock.instant();
        return !scarce()
                && !points.freeAt(350, now).isAfter(now)
                && (quota == null || quota.remaining() > quota.limit() / 4 || !now.isBefore(quota.reset()));
    }

    /** How many hosts spend this token's allowances, this one included. */
    public int hosts() {
        return others.sharing();
    }

    /**
     * Takes the allowance for a label that nothing needs yet. False when it has to wait.
     *
     * @param leave how much of that allowance, up to half, must be left for others
     */
    public synchronized boolean takeLabel(int leave) {
        var now = clock.instant();
        if (scarceForComments()
                || labels.stream()
                        .anyMatch(budget -> budget.freeAt(1 + Math.min(leave, budget.units / 2), now)
                                .isAfter(now))) {
            return false;
        }
        labels.forEach(budget -> budget.spent.add(now));
        return true;
    }

    /** Whether comments that can wait should leave the rest to real work. */
    public synchronized boolean scarceForComments() {
        var now = clock.instant();
        return scarce()
                || creations.stream()
                        .anyMatch(budget -> budget.freeAt(budget.units - budget.units / 2 / others.sharing(), now)
                                .isAfter(now));
    }

    /** Sends the request when the limits allow it. Throws RateLimited when they don't soon, or when GitHub says so. */
    HttpResponse<byte[]> send(String method, Runnable lastCheck, Supplier<HttpResponse<byte[]>> request) {
        try {
            underWay.acquire();
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
        boolean inDoubt = false;
        try {
            admit(method);
            lastCheck.run();
            inDoubt = true;
            var response = request.get();
            inDoubt = response.statusCode() >= 500;
            observe(response.statusCode(), response.headers(), response.body());
            return response;
        } finally {
            underWay.release();
            if (inDoubt && budgeted && !method.equals("GET")) {
                pauseUntil(clock.instant().plus(SETTLING));
            }
        }
    }

    /** Waits out a short pause, and throws for a long one so that no thread is tied up. */
    void admit(String method) {
        waitFor(() -> spend(method));
        if (budgeted && method.equals("POST")) {
            waitFor(() -> Optional.of(others.reserveCreation(account, CREATIONS))
                    .filter(wait -> !wait.isZero())
                    .map(clock.instant()::plus));
        }
    }

    private void waitFor(Supplier<Optional<Instant>> turn) {
        for (var at = turn.get(); at.isPresent(); at = turn.get()) {
            var wait = Duration.between(clock.instant(), at.get());
            if (wait.compareTo(LONGEST_WAIT) > 0) {
                throw new RateLimited(at.get());
            }
            Threads.sleep(wait.plusMillis(1));
        }
    }

    /** Notes what an answer says about the limits, and throws when it is a rate-limit refusal. */
    synchronized void observe(int status, HttpHeaders headers, byte[] body) {
        var now = clock.instant();
        skew.observe(headers);
        var remaining = number(headers, "X-RateLimit-Remaining");
        var reset = number(headers, "X-RateLimit-Reset")
                .map(second -> Instant.ofEpochSecond(second).minus(skew.ahead()));
        if (remaining.isPresent()
                && reset.isPresent()
                && headers.firstValue("X-RateLimit-Resource").orElse("core").equals("core")) {
            quota = new Event.Quota(number(headers, "X-RateLimit-Limit").orElse(0L), remaining.get(), reset.get());
        }
        var retryAfter = number(headers, "Retry-After").map(now::plusSeconds);
        boolean spent = remaining.equals(Optional.of(0L));
        if (status == 429
                || (status == 403 && (spent || retryAfter.isPresent()))
                || ((status == 403 || status == 422)
                        && LIMITED.matcher(new String(body, UTF_8)).find())) {
            // Requests that were under way together are refused together, and count once.
            refusalsInARow += now.isBefore(pausedUntil) && refusalsInARow > 0 ? 0 : 1;
            // The filter and the bounds guard against a time that makes no sense.
            var until = retryAfter
                    .or(() -> reset.filter(time -> spent && time.isAfter(now.minusSeconds(2))))
                    .orElse(now.plusSeconds(30L << Math.min(5, refusalsInARow)));
            pauseUntil(Collections.min(
                    List.of(Collections.max(List.of(until, now.plusSeconds(1))), now.plus(Duration.ofHours(1)))));
            throw new RateLimited(pausedUntil);
        }
        refusalsInARow = now.isBefore(pausedUntil) ? refusalsInARow : 0;
    }

    private synchronized void pauseUntil(Instant time) {
        pausedUntil = Collections.max(List.of(pausedUntil, time));
    }

    /** Takes the request's share and is empty, or gives the time at which to ask again. */
    private synchronized Optional<Instant> spend(String method) {
        var now = clock.instant();
        var shares = new HashMap<Budget, Integer>();
        if (budgeted) {
            // Reads are too many to count in a database, so each host gets an equal part of the points.
            shares.put(points, Math.min(points.units, (method.equals("GET") ? 1 : 5) * others.sharing()));
            creations.stream().filter(budget -> method.equals("POST")).forEach(budget -> shares.put(budget, 1));
        }
        var at = Stream.concat(
                        Stream.of(pausedUntil),
                        shares.entrySet().stream().map(share -> share.getKey().freeAt(share.getValue(), now)))
                .max(Comparator.naturalOrder())
                .filter(now::isBefore);
        if (at.isEmpty()) {
            shares.forEach((budget, units) -> budget.spent.addAll(Collections.nCopies(units, now)));
        }
        return at;
    }

    private static Optional<Long> number(HttpHeaders headers, String name) {
        return headers.firstValue(name)
                .filter(value -> value.matches("\\d{1,12}"))
                .map(Long::valueOf);
    }

    /** So many units in any span of time. */
    private static final class Budget {
        private final int units;
        private final Duration span;
        private final Deque<Instant> spent = new ArrayDeque<>();

        Budget(int units, Duration span) {
            this.units = units;
            this.span = span;
        }

        Instant freeAt(int wanted, Instant now) {
            while (!spent.isEmpty() && !spent.getFirst().plus(span).isAfter(now)) {
                spent.removeFirst();
            }
            int over = spent.size() + wanted - units;
            return over <= 0
                    ? now
                    : spent.stream().skip(over - 1L).findFirst().orElseThrow().plus(span);
        }
    }
}
