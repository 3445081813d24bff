package orchestrator.config;

import java.time.LocalTime;
import java.util.regex.Pattern;

/** A daily span of local time. An end before the start crosses midnight. */
public record Window(LocalTime start, LocalTime end) {
    static Window parse(String text) {
        var times = Pattern.compile("((?:[01]\\d|2[0-3]):[0-5]\\d) *- *((?:[01]\\d|2[0-3]):[0-5]\\d)")
                .matcher(text);
        Kind.require(times.matches() && !times.group(1).equals(times.group(2)));
        return new Window(LocalTime.parse(times.group(1)), LocalTime.parse(times.group(2)));
    }
}
