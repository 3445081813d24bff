package orchestrator.analytics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Host;
import orchestrator.config.Setting;
import orchestrator.event.Cost;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.jspecify.annotations.Nullable;

/** Estimates what a run cost when its CLI doesn't say, from the dated price list in the jar and the user's own. */
public final class Prices {
    private static final int MAX_BYTES = 1 << 20;

    /**
     * Dollars for a million tokens.
     *
     * @param cacheRead null when the model has no rate for cached input
     * @param longPrompt what a very long prompt costs extra
     */
    record Price(
            List<String> models,
            Double input,
            Double output,
            @Nullable Double cacheRead,
            @Nullable Double cacheWrite,
            @Nullable Double cacheWriteHour,
            @Nullable Surcharge longPrompt) {
        Price {
            requireNonNull(models);
            requireNonNull(input);
            requireNonNull(output);
        }
    }

    /** Factors that apply above so many input tokens. */
    record Surcharge(long above, double input, double output) {}

    record PriceList(List<Price> prices) {
        PriceList {
            prices = List.copyOf(prices);
        }
    }

    private final Map<String, Price> byModel = new HashMap<>();

    /** Adds to the problems when the user's list cannot be read. */
    public Prices(Host host, List<String> problems) {
        add(Json.read(Json.parse(Disk.resource("prices.json")), PriceList.class).orElseThrow());
        var own = host.settings().get(Setting.PRICES_FILE);
        if (!own.isEmpty()) {
            Optional.of(host.path(own))
                    .filter(file -> file.toFile().length() <= MAX_BYTES && Files.isReadable(file))
                    .flatMap(Disk::read)
                    .flatMap(text -> Json.read(Json.parse(text), PriceList.class))
                    .ifPresentOrElse(
                            this::add,
                            () -> problems.add("PRICES_FILE must be a JSON file of at most 1 MiB such as "
                                    + "{\"prices\": [{\"models\": [\"my-model\"], \"input\": 3, \"output\": 15}]}, and "
                                    + own + " is not"));
        }
    }

    public Cost of(Usage usage) {
        if (usage.reportedCost() != null) {
            return new Cost(usage.reportedCost(), Cost.Source.REPORTED);
        }
        if (usage.parts().isEmpty()) {
            return new Cost(null, Cost.Source.NO_USAGE);
        }
        double usd = usage.parts().stream().mapToDouble(this::of).sum();
        return Double.isNaN(usd) ? new Cost(null, Cost.Source.UNKNOWN_PRICE) : new Cost(usd, Cost.Source.ESTIMATED);
    }

    /** NaN when some of the tokens have no rate. */
    private double of(Usage.Part part) {
        var price = byModel.get(part.model());
        if (price == null) {
            return Double.NaN;
        }
        double input = at(part.input() - part.cached(), price.input)
                + at(part.cached() + part.cacheRead(), price.cacheRead)
                + at(part.cacheWrite() - part.cacheWriteHour(), price.cacheWrite)
                + at(part.cacheWriteHour(), price.cacheWriteHour);
        double output = at(part.output(), price.output);
        var extra = price.longPrompt;
        return extra != null && part.tokens() - part.output() > extra.above
                ? input * extra.input + output * extra.output
                : input + output;
    }

    private static double at(long tokens, @Nullable Double rate) {
        return tokens <= 0 ? 0 : tokens * requireNonNullElse(rate, Double.NaN) / 1e6;
    }

    private void add(PriceList list) {
        list.prices.forEach(price -> price.models.forEach(model -> byModel.put(model, price)));
    }
}
