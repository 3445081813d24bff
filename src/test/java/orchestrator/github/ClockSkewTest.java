package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import orchestrator.cli.Wiring;
import orchestrator.event.Event;
import orchestrator.process.Threads;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** GitHub's clock and ours are an hour apart. */
class ClockSkewTest {
    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aRateLimitEndsWhenGitHubMeansItTo(int hours) {
        var pacing = new Pacing(Clock.systemUTC(), URI.create("https://git.example.test"));
        var theirs = Instant.now().plus(Duration.ofHours(hours));
        var headers = HttpHeaders.of(
                Map.of(
                        "Date", List.of(DateTimeFormatter.RFC_1123_DATE_TIME.format(theirs.atZone(ZoneOffset.UTC))),
                        "X-RateLimit-Remaining", List.of("0"),
                        "X-RateLimit-Reset", List.of(Long.toString(theirs.getEpochSecond() + 600))),
                (name, value) -> true);

        assertThatThrownBy(() -> pacing.observe(403, headers, new byte[0]))
                .isInstanceOfSatisfying(
                        RateLimited.class,
                        limited -> assertThat(limited.until())
                                .isBetween(
                                        Instant.now().plusSeconds(500),
                                        Instant.now().plusSeconds(700)));
    }

    @Test
    void feedbackFromTheFutureWaitsOnlyForItsQuietTime() throws InterruptedException {
        try (var world = new World()) {
            world.env.putAll(Map.of("DECOMPOSE", "off", "IN_REVIEW_DEBOUNCE_SECONDS", "1"));
            var issue = world.deliver();
            world.reply(world.pull(issue), "Please rename it.");
            var started = new CountDownLatch(1);
            var slowHost = Clock.offset(world.clock, Duration.ofHours(-1));
            var daemon = new Wiring(world.env, Optional.empty(), slowHost, warning -> {}).daemon((origin, event) -> {
                if (event instanceof Event.AgentSpawn) {
                    started.countDown();
                }
            });
            try {
                Threads.IO.execute(daemon::poll);
                assertThat(started.await(2, TimeUnit.MINUTES)).isTrue();
            } finally {
                daemon.stop();
            }
        }
    }
}
