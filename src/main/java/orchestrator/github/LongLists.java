package orchestrator.github;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.process.Stopping;
import orchestrator.process.Unavailable;

/** Refuses a list that is past its limit, as early as that is known, and does not soon pay to find it out again. */
final class LongLists {
    static final int MAX_ROWS = 50_000;

    /** The heap has room for so many rows of every repository, and for two lists of any length. */
    static final int FEW_ROWS = 2_000;

    private static final Semaphore READERS = new Semaphore(2, true);

    /** So one list costs at most 500 requests an hour. */
    private static final Duration REST_FOR_EACH_PAGE = Duration.ofMillis(7_200);

    private static final Pattern LAST_PAGE = Pattern.compile("[?&]page=(\\d{1,9})[^<>]*>; *rel=\"last\"");

    /** A list is past a limit, and stays so until a person shortens it. */
    static final class TooLong extends Unavailable {
        private final int rowsRead;

        TooLong(String list, int limit, String unit, int rowsRead) {
            super(String.format(
                    Locale.ROOT,
                    "%s has more than %,d %s, which is the limit. Close or delete some",
                    list,
                    limit,
                    unit));
            this.rowsRead = rowsRead;
        }
    }

    private record Refusal(TooLong why, Instant until) {}

    private final Clock clock;
    private final Map<String, Refusal> refused = new ConcurrentHashMap<>();

    LongLists(Clock clock) {
        this.clock = clock;
    }

    static void require(String list, long rows, int rowsRead) {
        if (rows > MAX_ROWS) {
            throw new TooLong(list, MAX_ROWS, "items", rowsRead);
        }
    }

    /** Where GitHub names a list's last page, the first tells that it is too long. */
    static void requireFewPages(Connector.Answer answer) {
        answer.link()
                .map(LAST_PAGE::matcher)
                .filter(Matcher::find)
                .ifPresent(last -> require(
                        answer.uri().getPath(), Long.parseLong(last.group(1)) * Rest.PAGE_SIZE, Rest.PAGE_SIZE));
    }

    /** Reads on past the first few rows. */
    static void inTurn(Runnable reading) {
        try {
            READERS.acquire();
        } catch (InterruptedException e) {
            throw new Stopping(e);
        }
        try {
            reading.run();
        } finally {
            READERS.release();
        }
    }

    <T> T read(String list, Supplier<T> reading) {
        refused.values().removeIf(refusal -> !clock.instant().isBefore(refusal.until));
        var standing = refused.get(list);
        if (standing != null) {
            throw standing.why;
        }
        try {
            return reading.get();
        } catch (TooLong e) {
            refused.put(
                    list,
                    new Refusal(e, clock.instant().plus(REST_FOR_EACH_PAGE.multipliedBy(e.rowsRead / Rest.PAGE_SIZE))));
            throw e;
        }
    }
}
