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
            """)
    void aRequestCostsItsModelsRates(
            String model, long input, long output, long cached, long read, long write, long hour, double dollars) {
        var request = List.of(new Usage.Part(model, input, output, cached, read, write, hour));
        assertCost(new Usage(request, null, null, request, null), dollars, Cost.Source.ESTIMATED);
    }

    @Test
    void theSurchargeIsForOneLongRequestAndNeverForATotal() {
        var half = new Usage.Part("gpt-5.5", 150_000, 5000, 50_000, 0, 0, 0);
        var total = List.of(new Usage.Part("gpt-5.5", 300_000, 10_000, 100_000, 0, 0, 0));
        assertCost(new Usage(total, null, null), 1.35, Cost.Source.ESTIMATED);
        assertCost(new Usage(total, null, null, List.of(half, half), null), 1.35, Cost.Source.ESTIMATED);
    }

    @ParameterizedTest
    @CsvSource({
        "gpt-6.3-astra, , 4.8",
        "'', OPENAI, 4.8",
        "claude-opus-5-6, GOOGLE, 2.25",
        "gemini-3.8, GOOGLE, ",
        "mine, , "
    })
    void aModelWithNoPriceIsGuessedAtItsVendorsDearestRatesIfThereAreAny(
            String model, Usage.Vendor vendor, Double dollars) {
        var usage =
                new Usage(List.of(new Usage.Part(model, 100_000, 10_000, 0, 0, 0, 0)), null, null, List.of(), vendor);
        assertCost(usage, dollars, dollars == null ? Cost.Source.UNKNOWN_PRICE : Cost.Source.GUESSED);
    }

    private void assertCost(Usage usage, Double dollars, Cost.Source source) {
        var cost = prices(new Replay(folder), new ArrayList<>()).of(usage);
        assertThat(cost.source()).isEqualTo(source);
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
