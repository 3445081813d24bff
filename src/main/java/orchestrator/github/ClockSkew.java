package orchestrator.github;

import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;

/** How far GitHub's clock is ahead of this host's, by the Date of its answers. */
final class ClockSkew {
    /** A Date is in whole seconds and takes a while to arrive, so less than this says nothing. */
    private static final Duration NOISE = Duration.ofSeconds(5);

    private volatile Duration ahead = Duration.ZERO;

    static Duration beyondNoise(Duration measured) {
        return measured.abs().compareTo(NOISE) > 0 ? measured : Duration.ZERO;
    }

    Duration ahead() {
        return ahead;
    }

    void observe(HttpHeaders headers) {
        try {
            headers.firstValue("Date")
                    .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                    .map(theirs -> beyondNoise(Duration.between(Instant.now(), theirs)))
                    .filter(measured -> !beyondNoise(measured.minus(ahead)).isZero())
                    .ifPresent(measured -> ahead = measured);
        } catch (DateTimeParseException unreadable) {
            // The last estimate stands.
        }
    }
}
