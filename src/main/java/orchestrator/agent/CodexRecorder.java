package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import orchestrator.config.Configuration;
import orchestrator.event.Transcript;
import orchestrator.text.Json;

/** Codex's items, each of which is told again as it starts, changes and completes. */
final class CodexRecorder extends Recorder {
    /** Its stream names none. */
    private static final List<String> TOOLS = List.of(
            "exec_command",
            "write_stdin",
            "update_plan",
            "request_user_input",
            "view_image",
            "multi_agent_v1",
            "get_goal",
            "create_goal",
            "update_goal",
            "web_search");

    private static final int MAX_OPEN = 32;

    private final Map<String, ObjectNode> open = new HashMap<>();
    private final Map<String, Transcript.SourceItem> items = new LinkedHashMap<>();
    private final Set<String> commands = new HashSet<>();
    private final CodexSkills skills = new CodexSkills();
    private int frames;

    CodexRecorder(Request request, Configuration configuration) {
        super(request, configuration);
        tools = TOOLS;
    }

    @Override
    void read(JsonNode frame) {
        if (!Json.text(frame, "type").startsWith("item.") || !(frame.path("item") instanceof ObjectNode told)) {
            return;
        }
        var id = Json.text(told, "id");
        var key = id.isEmpty() ? "#" + frames++ : id;
        boolean completed = Json.text(frame, "type").equals("item.completed");
        var item = Objects.requireNonNullElseGet(open.remove(key), Json::object);
        item.setAll(told);
        if (told.has("items")) {
            item.putIfAbsent("first_items", told.path("items"));
        }
        if (!completed && open.size() < MAX_OPEN) {
            open.put(key, item);
        }
        var type = Json.text(item, "type");
        var moves = moves(type, id, item, completed);
        put(key, moves);
        if (!id.isEmpty()) {
            items.put(id, new Transcript.SourceItem(name(id), name(type), disposition(type, moves)));
        }
        if (type.equals("command_execution") && item.has("command") && commands.add(key)) {
            skills.read(Json.text(item, "command"), this::name);
        } else if (type.equals("agent_message") && !moves.isEmpty()) {
            output = Json.text(item, "text");
        }
    }

    @Override
    List<Transcript.SourceItem> items() {
        return List.copyOf(items.values());
    }

    @Override
    Transcript.Skills skills() {
        return skills.found(request.directory(), host);
    }

    private List<Transcript.Move> moves(String type, String id, JsonNode item, boolean completed) {
        var none = MissingNode.getInstance();
        var status = item.path("status");
        return switch (type) {
            case "reasoning" -> List.of();
            case "agent_message" ->
                Json.text(item, "text").isEmpty()
                        ? List.of()
                        : List.of(move(Transcript.MoveKind.ASSISTANT_MESSAGE, "", "", item.path("text"), null));
            case "command_execution" ->
                tool(type, id, item.path("command"), completed ? item.path("aggregated_output") : none);
            case "mcp_tool_call" ->
                tool(
                        Json.text(item, "server") + "." + Json.text(item, "tool"),
                        id,
                        item.path("arguments"),
                        item.path(item.hasNonNull("result") ? "result" : "error"));
            case "web_search" -> tool(type, id, item.path("query"), completed ? item.path("action") : none);
            case "file_change" ->
                tool(type, id, item.path("changes"), status.asText().matches("completed|failed") ? status : none);
            case "todo_list" -> tool(type, id, item.path("first_items"), completed ? item.path("items") : none);
            default -> List.of(move(Transcript.MoveKind.UNSUPPORTED_ITEM, type, id, status, null));
        };
    }

    private List<Transcript.Move> tool(String name, String id, JsonNode call, JsonNode result) {
        var moves = new ArrayList<Transcript.Move>();
        if (!call.isMissingNode()) {
            moves.add(move(Transcript.MoveKind.TOOL_CALL, name, id, call, null));
        }
        if (!result.isMissingNode() && !result.isNull()) {
            moves.add(move(Transcript.MoveKind.TOOL_RESULT, "", id, result, null));
        }
        return moves;
    }

    private static Transcript.Disposition disposition(String type, List<Transcript.Move> moves) {
        if (moves.isEmpty()) {
            return type.equals("reasoning") ? Transcript.Disposition.EXCLUDED : Transcript.Disposition.EMPTY;
        }
        return moves.get(0).kind() == Transcript.MoveKind.UNSUPPORTED_ITEM
                ? Transcript.Disposition.UNSUPPORTED
                : Transcript.Disposition.STORED;
    }
}
