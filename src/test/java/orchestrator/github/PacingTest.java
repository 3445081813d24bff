package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import orchestrator.world.MovableClock;
import org.junit.jupiter.api.Test;

/** The budgets that apply to github.com. Nothing here sends a request. */
class PacingTest {
    private final MovableClock clock = new MovableClock();
    private final Pacing pacing = new Pacing(clock, URI.create("https://api.github.com"));

    @Test
    void commentsThatCanWaitStopFirstThenWritesWhileReadsGoOn() {
        spend("POST", 40);
        assertThat(pacing.scarceForComments()).isTrue();
        assertThat(pacing.scarce()).isFalse();
        spend("POST", 35);

        assertThatThrownBy(() -> pacing.admit("POST")).isInstanceOf(RateLimited.class);
        pacing.admit("GET");
        for (int minute = 0; minute < 5; minute++) {
            clock.skip(Duration.ofMinutes(1));
            spend("POST", 75);
        }
        clock.skip(Duration.ofMinutes(1));
        spend("POST", 30);
        assertThatThrownBy(() -> pacing.admit("POST")).as("the hour's budget").isInstanceOf(RateLimited.class);
    }

    @Test
    void theWatchSlowsBeforeRealWorkAndOtherHostsHaveNoBudget() {
        spend("GET", 600);
        assertThat(pacing.scarce()).isTrue();
        spend("GET", 250);
        assertThatThrownBy(() -> pacing.admit("GET")).isInstanceOf(RateLimited.class);

        var enterprise = new Pacing(clock, URI.create("https://git.example.test/api/v3"));
        IntStream.range(0, 2000).forEach(n -> enterprise.admit("POST"));
        assertThat(enterprise.scarce()).isFalse();
    }

    @Test
    void refusalsThatComeTogetherCountOnceAndThoseInARowWaitLonger() {
        IntStream.range(0, 6).forEach(n -> assertThat(minutesPaused(Map.of())).isEqualTo(1));
        clock.skip(Duration.ofMinutes(2));
        assertThat(minutesPaused(Map.of())).isEqualTo(2);
    }

    @Test
    void aResetThatOurClockHasPassedCausesNoStorm() {
        assertThat(minutesPaused(Map.of("X-RateLimit-Remaining", List.of("0"), "X-RateLimit-Reset", List.of("1000"))))
                .isEqualTo(1);
    }

    private void spend(String method, int times) {
        IntStream.range(0, times).forEach(n -> pacing.admit(method));
    }

    private long minutesPaused(Map<String, List<String>> headers) {
        var limited = catchThrowableOfType(
                RateLimited.class,
                () -> pacing.observe(429, HttpHeaders.of(headers, (name, value) -> true), new byte[0]));
        return Math.round(Duration.between(clock.instant(), limited.until()).toSeconds() / 60.0);
    }
}
