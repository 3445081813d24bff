package orchestrator.event;

import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a run used, as its CLI printed it.
 *
 * @param reportedCost in dollars
 */
public record Usage(
        List<Part> parts, @Nullable Integer turns, @Nullable Double reportedCost) {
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
