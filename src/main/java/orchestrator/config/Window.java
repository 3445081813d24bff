package orchestrator.config;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Optional;
import java.util.regex.Pattern;

/** A daily span of local time. An end before the start crosses midnight. */
public record Window(LocalTime start, LocalTime end) {
    static Window parse(String text) {
        var times = Pattern.compile("((?:[01]\\d|2[0-3]):[0-5]\\d) *- *((?:[01]\\d|2[0-3]):[0-5]\\d)")
                .matcher(text);
        Kind.require(times.matches() && !times.group(1).equals(times.group(2)));
        return new Window(LocalTime.parse(times.group(1)), LocalTime.parse(times.group(2)));
    }

    /** The date on which the window opened, if it is open at this time. */
    public Optional<LocalDate> openedOn(LocalDateTime now) {
        boolean begun = !now.toLocalTime().isBefore(start);
        boolean beforeEnd = now.toLocalTime().isBefore(end);
        boolean open = start.isBefore(end) ? begun && beforeEnd : begun || beforeEnd;
        return open ? Optional.of(now.toLocalDate().minusDays(begun ? 0 : 1)) : Optional.empty();
    }
}
