package orchestrator.daemon.cleanup;

import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.LongSupplier;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.config.Window;

/** When a poller owes a cleanup: once an interval, or once in each daily window. It is memory only. */
public sealed interface Schedule {
    /** Whether to try now. Saying yes spends the attempt, however it goes. */
    boolean due();

    /** Asked with the host in hand, just before the scan. False when the time for it has passed meanwhile. */
    boolean begin();

    /** Elapsed time comes from the monotonic nanoseconds, so that setting the clock changes no wait. */
    static Schedule of(Settings settings, Clock clock, LongSupplier nanos) {
        return settings.get(Setting.TERMINAL_ARTIFACT_CLEANUP_WINDOW)
                .<Schedule>map(window -> new Daily(
                        window,
                        settings.get(Setting.TERMINAL_ARTIFACT_CLEANUP_TIMEZONE).orElseThrow(),
                        clock,
                        nanos))
                .orElseGet(() -> new Every(settings.get(Setting.TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS), nanos));
    }

    final class Every implements Schedule {
        /** A daemon that has just started is at its busiest, and would only defer. */
        private static final Duration SETTLING = Duration.ofMinutes(5);

        private final Duration interval;
        private final LongSupplier nanos;
        private long next;

        private Every(Duration interval, LongSupplier nanos) {
            this.interval = interval;
            this.nanos = nanos;
            next = nanos.getAsLong() + Math.min(interval.toNanos(), SETTLING.toNanos());
        }

        @Override
        public boolean due() {
            boolean due = nanos.getAsLong() - next >= 0;
            if (due) {
                next = nanos.getAsLong() + interval.toNanos();
            }
            return due;
        }

        @Override
        public boolean begin() {
            return true;
        }
    }

    final class Daily implements Schedule {
        private static final Duration RETRY = Duration.ofMinutes(15);

        private final Window window;
        private final ZoneId zone;
        private final Clock clock;
        private final LongSupplier nanos;
        private LocalDate spent = LocalDate.MIN;
        private LocalDate tried = LocalDate.MIN;
        private long triedAt;

        private Daily(Window window, ZoneId zone, Clock clock, LongSupplier nanos) {
            this.window = window;
            this.zone = zone;
            this.clock = clock;
            this.nanos = nanos;
        }

        @Override
        public boolean due() {
            var owed = owed().filter(day -> !day.equals(tried) || nanos.getAsLong() - triedAt >= RETRY.toNanos());
            owed.ifPresent(day -> {
                tried = day;
                triedAt = nanos.getAsLong();
            });
            return owed.isPresent();
        }

        @Override
        public boolean begin() {
            var owed = owed();
            owed.ifPresent(day -> spent = day);
            return owed.isPresent();
        }

        private Optional<LocalDate> owed() {
            return window.openedOn(clock.instant().atZone(zone).toLocalDateTime())
                    .filter(spent::isBefore);
        }
    }
}
