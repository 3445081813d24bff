package orchestrator.agent;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import orchestrator.config.Backend;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * A CLI that turns every run away: its account has reached a limit, or it is signed out.
 *
 * @param words what the CLI said
 * @param until when it is tried again
 * @param resets whether that time is the provider's own, and not just our next probe
 * @param probes how many have been turned away
 * @param toldOn the one issue on which a person is told, once there is reason to
 */
public record UsageLimit(
        Backend cli,
        boolean signedOut,
        String words,
        Instant since,
        Instant until,
        boolean resets,
        int probes,
        @Nullable String toldOn) {
    private static final int TICKS_TO_FIRST_PROBE = 5;
    private static final int MOST_TICKS_BETWEEN_PROBES = 60;
    private static final int PROBES_BEFORE_TELLING = 3;
    private static final Duration LONGEST_WAIT = Duration.ofDays(7);

    public UsageLimit {
        requireNonNull(cli);
        requireNonNull(words);
        requireNonNull(since);
        requireNonNull(until);
    }

    /** What is known once a run of this issue has been turned away. */
    public static UsageLimit met(
            Backend cli, Outcome outcome, Optional<UsageLimit> known, String issue, Instant now, Duration tick) {
        boolean signedOut = outcome.ending() == Ending.SIGNED_OUT;
        var earlier = known.filter(limit -> limit.signedOut == signedOut);
        // Runs that were under way together meet one limit, and are no probes.
        int probes = earlier.map(limit -> limit.probes + (limit.resets || limit.stands(now) ? 0 : 1))
                .orElse(0);
        var reset = Optional.ofNullable(outcome.resetsAt())
                .map(time -> time.plusSeconds(Descriptor.of(cli).has(Descriptor.Quirk.ROUNDS_RESET_DOWN) ? 60 : 0))
                .filter(now::isBefore)
                .map(time -> Collections.min(List.of(time, now.plus(LONGEST_WAIT))));
        int ticks = Math.min(MOST_TICKS_BETWEEN_PROBES, TICKS_TO_FIRST_PROBE << Math.min(10, probes));
        boolean needsPerson = signedOut || (reset.isEmpty() && probes >= PROBES_BEFORE_TELLING);
        return new UsageLimit(
                cli,
                signedOut,
                Text.head(outcome.failure(), 500),
                earlier.map(UsageLimit::since).orElse(now),
                reset.orElse(now.plus(tick.multipliedBy(ticks))),
                reset.isPresent(),
                probes,
                earlier.map(UsageLimit::toldOn).orElse(needsPerson ? issue : null));
    }

    public boolean stands(Instant now) {
        return now.isBefore(until);
    }

    /** What its runs wait for, to follow "waits for". */
    public String awaited() {
        var time = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(until);
        if (signedOut) {
            return "%s to be signed in (next try at %s)".formatted(cli, time);
        }
        return (resets ? "%s's usage limit to reset at %s" : "%s's usage limit to end (next try at %s)")
                .formatted(cli, time);
    }
}
