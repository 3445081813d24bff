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

    /** Factors that apply to one request of more than so many input tokens. */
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
        // A total of many requests says nothing of how long any one prompt was.
        boolean byRequest = !usage.requests().isEmpty();
        double usd = 0;
        var source = Cost.Source.ESTIMATED;
        for (var part : byRequest ? usage.requests() : usage.parts()) {
            double cost = of(part, byModel.get(part.model()), byRequest);
            if (Double.isNaN(cost)) {
                source = Cost.Source.GUESSED;
                var vendor = Usage.Vendor.of(part.model()).or(() -> Optional.ofNullable(usage.vendor()));
                cost = of(part, vendor.flatMap(this::dearest).orElse(null), false);
            }
            usd += cost;
        }
        return Double.isNaN(usd) ? new Cost(null, Cost.Source.UNKNOWN_PRICE) : new Cost(usd, source);
    }

    /** For each kind of token, the most that any of the vendor's listed models charges. */
    private Optional<Price> dearest(Usage.Vendor vendor) {
        return byModel.entrySet().stream()
                .filter(listed -> Usage.Vendor.of(listed.getKey()).equals(Optional.of(vendor)))
                .map(Map.Entry::getValue)
                .reduce((one, other) -> new Price(
                        List.of(),
                        Math.max(one.input, other.input),
                        Math.max(one.output, other.output),
                        dearer(one.cacheRead, other.cacheRead),
                        dearer(one.cacheWrite, other.cacheWrite),
                        dearer(one.cacheWriteHour, other.cacheWriteHour),
                        null));
    }

    private static @Nullable Double dearer(@Nullable Double one, @Nullable Double other) {
        return one == null || (other != null && other > one) ? other : one;
    }

    /** NaN when some of the tokens have no rate. */
    private static double of(Usage.Part part, @Nullable Price price, boolean oneRequest) {
        if (price == null) {
            return Double.NaN;
        }
        double input = at(part.input() - part.cached(), price.input)
                + at(part.cached() + part.cacheRead(), price.cacheRead)
                + at(part.cacheWrite() - part.cacheWriteHour(), price.cacheWrite)
                + at(part.cacheWriteHour(), price.cacheWriteHour);
        double output = at(part.output(), price.output);
        var extra = price.longPrompt;
        return oneRequest && extra != null && part.tokens() - part.output() > extra.above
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
