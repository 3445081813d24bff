package orchestrator.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import orchestrator.agent.Replay;
import orchestrator.event.Cost;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PricesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # model                    | input  | output | cached | read   | write | of it 1 h | dollars
            claude-opus-5-5            | 100000 | 10000  | 0      | 500000 | 30000 | 10000     | 0.88
            claude-sonnet-4-5-20250929 | 100000 | 10000  | 0      | 0      | 0     | 0         | 0.45
            claude-haiku-5-5           | 100000 | 10000  | 0      | 0      | 0     | 0         | 0.015
            claude-haiku-5-5           | 100000 | 10000  | 0      | 1000   | 0     | 0         | 0.07505
            gpt-5.5                    | 200000 | 10000  | 100000 | 0      | 0     | 0         | 0.85
            gpt-5.5                    | 300000 | 10000  | 100000 | 0      | 0     | 0         | 2.55
            gpt-5-pro                  | 100000 | 10000  | 0      | 0      | 0     | 0         | 2.7
            gpt-5-pro                  | 100000 | 10000  | 1      | 0      | 0     | 0         |
            gpt-6-sol                  | 100000 | 10000  | 0      | 0      | 0     | 0         |
            GPT-5.5                    | 100000 | 10000  | 0      | 0      | 0     | 0         |
            claude-opus-5-6            | 100000 | 10000  | 0      | 0      | 0     | 0         |
            """)
    void estimatesOnlyWhatHasARate(
            String model, long input, long output, long cached, long read, long write, long hour, Double dollars) {
        var cost = prices(new Replay(folder), new ArrayList<>())
                .of(new Usage(List.of(new Usage.Part(model, input, output, cached, read, write, hour)), null, null));

        assertThat(cost.source()).isEqualTo(dollars == null ? Cost.Source.UNKNOWN_PRICE : Cost.Source.ESTIMATED);
        assertThat(cost.usd() == null ? null : (Double) (Math.round(cost.usd() * 1e9) / 1e9))
                .isEqualTo(dollars);
    }

    @Test
    void aReportedCostComesFirstAndTheUsersPricesAddToOurs() {
        var replay = new Replay(folder);
        replay.env.put("PRICES_FILE", "~/prices.json");
        var problems = new ArrayList<String>();
        prices(replay, problems);
        assertThat(problems).singleElement().asString().startsWith("PRICES_FILE must be");

        Disk.write(
                folder.resolve("prices.json"),
                "{\"prices\": [{\"models\": [\"mine\"], \"input\": 3, \"output\": 15}]}");
        var prices = prices(replay, problems);
        var parts = List.of(new Usage.Part("mine", 1_000_000, 0, 0, 0, 0, 0));

        assertThat(prices.of(new Usage(parts, 1, null))).isEqualTo(new Cost(3.0, Cost.Source.ESTIMATED));
        assertThat(prices.of(new Usage(parts, 1, 0.0))).isEqualTo(new Cost(0.0, Cost.Source.REPORTED));
        assertThat(prices.of(Usage.NONE)).isEqualTo(new Cost(null, Cost.Source.NO_USAGE));
    }

    private static Prices prices(Replay replay, List<String> problems) {
        return new Prices(replay.configuration().host(), problems);
    }
}
