package orchestrator.event;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * What a run used, as its CLI printed it.
 *
 * @param reportedCost in dollars
 * @param requests this run's tokens again, one request to the model at a time; empty where the CLI does not say
 * @param vendor whose models the CLI uses, for when a model's name does not tell
 */
public record Usage(
        List<Part> parts,
        @Nullable Integer turns,
        @Nullable Double reportedCost,
        List<Part> requests,
        @Nullable Vendor vendor) {
    public enum Vendor {
        ANTHROPIC("claude.*|.*anthropic\\..*"),
        OPENAI("gpt.*|codex.*|o\\d.*"),
        GOOGLE("gemini.*");

        private final String models;

        Vendor(String models) {
            this.models = models;
        }

        public static Optional<Vendor> of(String model) {
            return Stream.of(values())
                    .filter(vendor -> Text.lower(model).matches(vendor.models))
                    .findFirst();
        }
    }

    public static final Usage NONE = new Usage(List.of(), null, null);

    /**
     * The tokens of one message, or of a whole run where the CLI says no more.
     *
     * @param model empty when unknown
     * @param cached the part of the input that was cached, as codex counts
     * @param cacheRead cached tokens beside the input, as claude counts
     * @param cacheWriteHour the part of cacheWrite that is kept for an hour
     */
    public record Part(
            String model, long input, long output, long cached, long cacheRead, long cacheWrite, long cacheWriteHour) {
        public long tokens() {
            return input + output + cacheRead + cacheWrite;
        }

        public Part withOutput(long tokens) {
            return new Part(model, input, tokens, cached, cacheRead, cacheWrite, cacheWriteHour);
        }
    }

    /** A run that an earlier release spooled has no requests. */
    public Usage {
        requests = requireNonNullElse(requests, List.of());
    }

    public Usage(List<Part> parts, @Nullable Integer turns, @Nullable Double reportedCost) {
        this(parts, turns, reportedCost, List.of(), null);
    }

    public long sum(ToLongFunction<Part> count) {
        return parts.stream().mapToLong(count).sum();
    }

    public List<String> models() {
        return parts.stream()
                .map(Part::model)
                .filter(model -> !model.isEmpty() && !model.equals("unknown"))
                .distinct()
                .toList();
    }
}
