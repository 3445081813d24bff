package orchestrator.metrics;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.config.Setting;
import orchestrator.config.Settings;

/** How each repository's last poll went. */
final class Polls {
    private static final Duration GRACE = Duration.ofMinutes(2);

    private record Last(Instant good, boolean succeeded) {}

    private final Map<String, Last> polls = new ConcurrentHashMap<>();
    private final Clock clock;
    private final Last atStart;
    private final Duration longestSilence;

    Polls(Settings settings, Clock clock) {
        this.clock = clock;
        atStart = new Last(clock.instant(), false);
        longestSilence = settings.get(Setting.POLL_INTERVAL).multipliedBy(2).plus(GRACE);
    }

    void note(String slug, boolean succeeded) {
        polls.put(slug, new Last(succeeded ? clock.instant() : lastGood(slug), succeeded));
    }

    Instant lastGood(String slug) {
        return polls.getOrDefault(slug, atStart).good;
    }

    /** A poller that hangs reports no failure, so silence counts as one. */
    boolean served(String slug) {
        var last = polls.getOrDefault(slug, atStart);
        return last.succeeded && clock.instant().isBefore(last.good.plus(longestSilence));
    }
}
