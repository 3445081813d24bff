package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import orchestrator.config.Configuration;
import orchestrator.event.Transcript;
import orchestrator.text.Json;

/** Antigravity's steps, whose frames repeat and may be sparse until one says that the step is done. */
final class AgyRecorder extends Recorder {
    private static final int MAX_OPEN = 32;
    private static final int MAX_OPEN_TEXT = 1 << 20;

    private record Open(ObjectNode frame, StringBuilder text) {}

    private final Map<Integer, Open> open = new HashMap<>();
    private final Set<Integer> done = new HashSet<>();

    AgyRecorder(Request request, Configuration configuration) {
        super(request, configuration);
    }

    @Override
    void read(JsonNode event) {
        var kind = Json.text(event, "event");
        var payload = event.path(kind);
        if (kind.equals("init")) {
            tools = names(payload.path("tools"));
        } else if (kind.equals("result")) {
            output = Json.text(payload, "status").equals("SUCCESS") ? Json.text(payload, "response") : "";
        } else if (kind.equals("step_update")
                && payload instanceof ObjectNode frame
                && frame.path("step_index").isInt()) {
            update(frame.path("step_index").intValue(), frame);
        }
    }

    private void update(int index, ObjectNode frame) {
        if (done.contains(index)) {
            return;
        }
        var step =
                Objects.requireNonNullElseGet(open.remove(index), () -> new Open(Json.object(), new StringBuilder()));
        step.frame.setAll(frame);
        if (step.text.length() < MAX_OPEN_TEXT) {
            step.text.append(Json.text(frame, "text_delta"));
        }
        var state = Json.text(frame, "state");
        if (state.equals("DONE")) {
            done.add(index);
        } else if (!state.equals("ERROR") && open.size() < MAX_OPEN) {
            open.put(index, step);
        }
        var id = Integer.toString(index);
        var type = Json.text(step.frame, "step_type");
        var tool = step.frame.path("tool_info");
        if (type.equals("agent_response") && !step.text.isEmpty()) {
            var message =
                    List.of(move(Transcript.MoveKind.ASSISTANT_MESSAGE, "", "", Json.tree(step.text.toString()), null));
            if (state.equals("DONE")) {
                put(id, message);
            } else {
                putUnfinished(id, message);
            }
        } else if (type.equals("tool") && tool.isObject()) {
            var name = tool.path("name").asText(Json.text(step.frame, "tool_name"));
            var call = move(Transcript.MoveKind.TOOL_CALL, name, id, tool.path("parameters"), null);
            var result = tool.hasNonNull("error") ? tool.get("error") : tool.get("output");
            put(
                    id,
                    result == null
                            ? List.of(call)
                            : List.of(call, move(Transcript.MoveKind.TOOL_RESULT, "", id, result, null)));
        }
    }
}
