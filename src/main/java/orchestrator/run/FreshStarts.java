package orchestrator.run;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Label;

/**
 * How often an issue has had a new session within a day.
 *
 * @param granted how many a person has allowed past the cap. Once they have, the day no longer counts
 */
public record FreshStarts(Optional<Instant> since, Optional<Integer> count, Optional<Integer> granted) {
    private static final Key<Instant> SINCE = Key.time("retry_window_start").removable();
    private static final Key<Integer> COUNT =
            Key.of("retry_count", Integer.class).removable();
    private static final Key<Integer> GRANTED = Key.of("retry_cap_continued", Integer.class);
    private static final Key<String> STOPPED_STAGE =
            Key.of("retry_cap_stage", String.class).removable();
    private static final Duration DAY = Duration.ofHours(24);

    public static FreshStarts of(HasState holder) {
        var state = holder.state();
        return new FreshStarts(
                state.get(SINCE),
                state.get(COUNT),
                Optional.of(state.count(GRANTED)).filter(any -> state.has(GRANTED)));
    }

    public int used() {
        return count.orElse(0);
    }

    public boolean oneIsGranted() {
        return granted.orElse(0) > 0;
    }

    /** Buys one past the daily cap. */
    public static Change oneMore(Instant now) {
        return Change.all(newDay(now), GRANTED.set(1), STOPPED_STAGE.clear());
    }

    public static Change reset() {
        return COUNT.set(0).and(Change.clear(SINCE, GRANTED));
    }

    boolean allowOne(View view) {
        int limit = view.setting(Setting.MAX_RETRIES_PER_DAY);
        return granted.isPresent() ? oneIsGranted() : limit <= 0 || dayIsOver(view) || used() < limit;
    }

    /** Counted with a run's result, so that a run that was paused or killed costs none. */
    Change oneUsed(View view) {
        if (granted.isPresent()) {
            return GRANTED.set(0).and(Change.increment(COUNT));
        }
        return view.setting(Setting.MAX_RETRIES_PER_DAY) <= 0
                ? Change.clear(SINCE, COUNT)
                : newDay(view.now()).onlyIf(dayIsOver(view)).and(Change.increment(COUNT));
    }

    /** The count, this launch included. */
    static Optional<Integer> countWith(View view, Launch launch) {
        return of(view.with(of(view).oneUsed(view).onlyIf(launch.budgeted()))).count;
    }

    static Change stopped(Label stage) {
        return STOPPED_STAGE.set(stage.stage());
    }

    private boolean dayIsOver(View view) {
        return since.map(start -> start.plus(DAY).isBefore(view.now())).orElse(true);
    }

    private static Change newDay(Instant now) {
        return SINCE.set(now).and(COUNT.set(0));
    }
}
