package orchestrator.reply;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import orchestrator.state.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * One child of a split, as its manifest describes it.
 *
 * @param dependsOn the indexes of the slices that must be done first
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Slice(
        String title,
        String body,
        List<Integer> dependsOn,
        @Nullable Integer estimatedAddedLines) {
    public Slice {
        Shapes.present(title, body);
        dependsOn = List.copyOf(requireNonNullElse(dependsOn, List.of()));
    }
}
