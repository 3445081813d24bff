package orchestrator.event;

import com.fasterxml.jackson.annotation.JsonValue;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** What a run cost, and how we know. The amount is null when we don't. */
public record Cost(@Nullable Double usd, Source source) {
    public enum Source {
        REPORTED,
        ESTIMATED,
        /** The model has no price, so its vendor's dearest known rates stand in. */
        GUESSED,
        NO_USAGE,
        UNKNOWN_PRICE;

        @JsonValue
        public String wireName() {
            return Text.lower(name()).replace('_', '-');
        }
    }
}
