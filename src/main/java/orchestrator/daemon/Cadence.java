package orchestrator.daemon;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import orchestrator.config.Setting;
import orchestrator.config.Settings;

/**
 * How often one repository is asked, so that all those on one token stay well inside GitHub's 900 requests a minute. The
 * list of issues shows nearly everything that people do, so the other questions give way first.
 *
 * @param pause between two askings of the list of issues
 * @param thoroughEvery in how many of those the other questions are asked too, even when the list shows nothing
 */
record Cadence(Duration pause, long thoroughEvery) {
    private static final double REQUESTS_A_MINUTE = 480;

    /** What the other questions get when the lists of issues take all of that. */
    private static final double ALWAYS_LEFT = 20;

    private static final int OTHER_QUESTIONS = 3;

    /** Whoever sets a shorter interval than this has chosen to send more. */
    private static final Duration USUAL = Duration.ofSeconds(5);

    /** @param watchers the repositories that share the token, each counted once for every host that serves it */
    static Cadence of(Settings settings, int watchers) {
        var tick = settings.get(Setting.POLL_INTERVAL);
        var watch = settings.get(Setting.WATCH_INTERVAL);
        var wanted = watch.isZero() ? tick : Collections.min(List.of(watch, tick));
        double lists = watchers * 60_000.0 / Math.max(wanted.toMillis(), USUAL.toMillis());
        double sent = Math.min(lists, REQUESTS_A_MINUTE);
        return new Cadence(Duration.ofMillis(Math.round(wanted.toMillis() * lists / sent)), (long)
                Math.ceil(OTHER_QUESTIONS * sent / (REQUESTS_A_MINUTE - sent + ALWAYS_LEFT)));
    }
}
