package orchestrator.sizegate;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import orchestrator.reply.Slice;
import orchestrator.state.Shapes;
import org.jspecify.annotations.Nullable;

/** What the adjudicator decided. */
public record Ruling(
        Decision verdict,
        @Nullable String category,
        @Nullable String question,
        @Nullable String splitBlocker,
        @Nullable String rationale,
        List<Slice> children) {
    public enum Decision {
        SINGLE,
        SPLIT,
        QUESTION
    }

    public Ruling {
        children = List.copyOf(requireNonNullElse(children, List.of()));
        Shapes.require(verdict == Decision.SINGLE
                || (verdict == Decision.SPLIT
                        ? !children.isEmpty()
                        : verdict == Decision.QUESTION && question != null));
    }
}
