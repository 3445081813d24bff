package orchestrator.github;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.process.Unavailable;

/** Something that a token may not be allowed to read. Each refusal costs quota, so one is believed for a while. */
final class Permission {
    private static final Duration BELIEVED = Duration.ofMinutes(15);

    private final Clock clock;
    private volatile Instant refusedUntil = Instant.MIN;

    Permission(Clock clock) {
        this.clock = clock;
    }

    /** Empty when the token may not have it. */
    <T> Optional<T> read(Supplier<T> reading) {
        if (clock.instant().isBefore(refusedUntil)) {
            return Optional.empty();
        }
        try {
            return Optional.of(reading.get());
        } catch (Refused e) {
            if (e.status() == 422) {
                // GitHub answers so for a commit that was pushed a moment ago.
                throw new Unavailable(String.valueOf(e.getMessage()), e);
            }
            if (e.status() == 403) {
                refusedUntil = clock.instant().plus(BELIEVED);
            }
            return Optional.empty();
        }
    }
}
