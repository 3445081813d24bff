package orchestrator.daemon.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Host;
import org.junit.jupiter.api.Test;

class ScheduleTest {
    private Instant wall = Instant.EPOCH;
    private long nanos;

    @Test
    void anIntervalIsSpentByEachAttemptAndIgnoresTheWallClock() {
        var schedule = schedule(Map.of("TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS", "3600"), "2026-06-01T00:00:00Z");
        assertThat(attempts(schedule, 130, false)).containsExactly("00:05", "01:05", "02:05");
        wall = wall.plus(Duration.ofDays(2));
        assertThat(schedule.due()).isFalse();
    }

    @Test
    void aWindowAcrossMidnightOwesOnePassEachNight() {
        assertThat(attempts(window("23:30-01:00", "UTC", "2026-06-01T23:00:00Z"), 26 * 60, true))
                .containsExactly("23:30", "23:30");
    }

    @Test
    void aRepeatedHourOwesNoSecondPass() {
        assertThat(attempts(window("02:00-02:30", "Europe/Berlin", "2026-10-24T23:00:00Z"), 240, true))
                .containsExactly("00:00");
    }

    @Test
    void aDeferredPassIsTriedEveryQuarterHourUntilTheWindowCloses() {
        assertThat(attempts(window("02:00-02:45", "UTC", "2026-06-01T01:50:00Z"), 240, false))
                .containsExactly("02:00", "02:15", "02:30");
    }

    @Test
    void aWindowThatClosesDuringTheWaitStartsNothing() {
        var schedule = window("02:00-03:00", "UTC", "2026-06-01T02:59:50Z");
        assertThat(schedule.due()).isTrue();
        wall = wall.plusSeconds(10);
        assertThat(schedule.begin()).isFalse();
    }

    /** The UTC times at which a pass is due over so many minutes. */
    private List<String> attempts(Schedule schedule, int minutes, boolean hostIsFree) {
        var times = new ArrayList<String>();
        for (int i = 0; i < minutes; i++) {
            if (schedule.due() && (!hostIsFree || schedule.begin())) {
                times.add(wall.toString().substring(11, 16));
            }
            wall = wall.plusSeconds(60);
            nanos += Duration.ofMinutes(1).toNanos();
        }
        return times;
    }

    private Schedule window(String window, String zone, String start) {
        return schedule(
                Map.of("TERMINAL_ARTIFACT_CLEANUP_WINDOW", window, "TERMINAL_ARTIFACT_CLEANUP_TIMEZONE", zone), start);
    }

    private Schedule schedule(Map<String, String> settings, String start) {
        wall = Instant.parse(start);
        var environment = new HashMap<>(settings);
        environment.put("ORCHESTRATOR_SKIP_DOTENV", "on");
        var host = Host.read(environment, Optional.empty(), new ArrayList<>(), warning -> {});
        InstantSource source = () -> wall;
        return Schedule.of(host.settings(), source.withZone(ZoneOffset.UTC), () -> nanos);
    }
}
