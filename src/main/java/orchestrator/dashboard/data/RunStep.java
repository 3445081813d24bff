package orchestrator.dashboard.data;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.analytics.StepText;
import orchestrator.event.Transcript;
import orchestrator.text.Json;

/** One step of a trajectory, as a person reads it. */
public record RunStep(Transcript.MoveKind kind, String label, List<StepText.Piece> pieces) {
    public static RunStep of(JsonNode step) {
        var name = Json.text(step, "kind");
        var kind = Stream.of(Transcript.MoveKind.values())
                .filter(known -> known.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(Transcript.MoveKind.UNSUPPORTED_ITEM);
        return new RunStep(
                kind,
                kind.label(step.path("name").textValue()),
                StepText.of(
                        kind == Transcript.MoveKind.TOOL_CALL || kind == Transcript.MoveKind.TOOL_RESULT,
                        Json.text(step, "content")));
    }
}
