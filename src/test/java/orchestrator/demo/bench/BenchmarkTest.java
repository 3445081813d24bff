package orchestrator.demo.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import orchestrator.cli.Main;
import orchestrator.config.BadSettings;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;

class BenchmarkTest {
    private static final Sizes SMALL = new Sizes(2, 1, 2, 1, Duration.ZERO, Duration.ofSeconds(1), 1);

    @Test
    void deliveryCountsWhatTheDaemonsOwnProcessSpends() {
        try (var rig = new Rig(Main.class, SMALL, Map.of("DECOMPOSE", "off"))) {
            var figures = Json.tree(Benchmark.DELIVERY.measure(rig));

            assertThat(rig.runs.values()).containsExactly(3);
            assertThat(figures.path("per_issue").path("writes").asDouble())
                    .isPositive()
                    .isLessThan(figures.path("per_issue").path("requests").asDouble());
            assertThat(figures.path("peak_rss_mb").asInt()).isPositive();
        }
    }

    @Test
    void noSettingCanPointItAtAnotherGitHub() {
        assertThatThrownBy(() -> new Rig(Main.class, SMALL, Map.of("github_api_url", "http://127.0.0.1:1")))
                .isInstanceOf(BadSettings.class)
                .hasMessageContaining("GITHUB_API_URL");
    }
}
