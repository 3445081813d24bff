package orchestrator.agent;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Text;

/** Reads from a CLI's words when its usage limit ends. */
final class ResetTime {
    /** Codex gives the time in its own zone, and the date only when that is not today. */
    private static final Pattern AT = Pattern.compile(
            "(?i)try again at (?:([a-z]{3})[a-z]{0,6} (\\d\\d?)(?:st|nd|rd|th)?, (\\d{4}),? )?(\\d\\d?):(\\d\\d)\\h?([ap])m");

    private static final Pattern IN = Pattern.compile("(?i)resets in ((?:\\d{1,6}(?:\\.\\d{1,9})?[hms]\\s*){1,3})");
    private static final Pattern AMOUNT = Pattern.compile("([\\d.]+)([hms])");
    private static final Pattern EPOCH_SECONDS = Pattern.compile("limit reached\\|(\\d{10})\\b");

    private ResetTime() {}

    static Optional<Instant> in(String words, ZonedDateTime now) {
        return first(AT, words)
                .flatMap(found -> at(found, now))
                .or(() -> first(IN, words).map(found -> now.toInstant().plus(span(found.group(1)))))
                .or(() -> first(EPOCH_SECONDS, words)
                        .map(found -> Instant.ofEpochSecond(Long.parseLong(found.group(1)))));
    }

    private static Optional<Instant> at(MatchResult found, ZonedDateTime now) {
        try {
            var day = found.group(1) == null
                    ? now.toLocalDate()
                    : LocalDate.of(
                            Integer.parseInt(found.group(3)), month(found.group(1)), Integer.parseInt(found.group(2)));
            int hour = Integer.parseInt(found.group(4)) % 12 + (found.group(6).equalsIgnoreCase("p") ? 12 : 0);
            return Optional.of(
                    ZonedDateTime.of(day, LocalTime.of(hour, Integer.parseInt(found.group(5))), now.getZone())
                            .toInstant());
        } catch (DateTimeException noSuchTime) {
            return Optional.empty();
        }
    }

    private static Month month(String start) {
        return Stream.of(Month.values())
                .filter(month -> Text.lower(month.name()).startsWith(Text.lower(start)))
                .findFirst()
                .orElseThrow(() -> new DateTimeException(start));
    }

    private static Duration span(String text) {
        double seconds = AMOUNT.matcher(Text.lower(text))
                .results()
                .mapToDouble(
                        amount -> Double.parseDouble(amount.group(1)) * Math.pow(60, "smh".indexOf(amount.group(2))))
                .sum();
        return Duration.ofSeconds((long) Math.ceil(seconds));
    }

    private static Optional<MatchResult> first(Pattern pattern, String text) {
        return pattern.matcher(text).results().findFirst();
    }
}
