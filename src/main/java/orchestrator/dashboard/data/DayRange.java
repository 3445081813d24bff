package orchestrator.dashboard.data;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/** Whole days in the viewer's time zone, cut into as many slots as a chart has room for. */
public final class DayRange {
    private static final int MAX_SLOTS = 62;

    private final LocalDate first;
    private final LocalDate last;
    private final ZoneId zone;
    private final long daysPerSlot;

    /** The second at which each slot starts, and then the one after the last. */
    private final long[] edges;

    public DayRange(LocalDate first, LocalDate last, ZoneId zone) {
        this.first = first;
        this.last = last;
        this.zone = zone;
        long days = days();
        daysPerSlot = days <= MAX_SLOTS ? 1 : 7 * ((days - 1) / (7 * MAX_SLOTS) + 1);
        edges = new long[(int) ((days - 1) / daysPerSlot) + 2];
        Arrays.setAll(
                edges,
                slot -> first.plusDays(Math.min(days, slot * daysPerSlot))
                        .atStartOfDay(zone)
                        .toEpochSecond());
    }

    public LocalDate first() {
        return first;
    }

    public LocalDate last() {
        return last;
    }

    public long days() {
        return ChronoUnit.DAYS.between(first, last) + 1;
    }

    public long daysPerSlot() {
        return daysPerSlot;
    }

    public int slots() {
        return edges.length - 1;
    }

    public LocalDate startOf(int slot) {
        return first.plusDays(slot * daysPerSlot);
    }

    long start() {
        return edges[0];
    }

    ZoneId zone() {
        return zone;
    }

    boolean has(long second) {
        return second >= edges[0] && second < edges[slots()];
    }

    int slotOf(long second) {
        int found = Arrays.binarySearch(edges, second);
        return found >= 0 ? found : -found - 2;
    }

    /** From its first second up to the one after its last. */
    record Span(long from, long to) {
        boolean has(long second) {
            return second >= from && second < to;
        }
    }

    /** The period before this one, up to the point that this one has reached. Part of today must not meet a whole day. */
    Span before(Instant now) {
        long length = edges[slots()] - edges[0];
        return new Span(edges[0] - length, Math.min(edges[slots()], now.getEpochSecond() + 1) - length);
    }
}
