package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import orchestrator.config.Configuration;
import orchestrator.event.Transcript;
import orchestrator.text.Json;
import org.jspecify.annotations.Nullable;

/** Claude Code's messages, block by block. */
final class ClaudeRecorder extends Recorder {
    private final Map<String, Integer> turns = new HashMap<>();
    private final Map<String, Integer> loads = new LinkedHashMap<>();
    private final Set<String> skillCalls = new HashSet<>();
    private List<String> available = List.of();
    private int blocks;

    ClaudeRecorder(Request request, Configuration configuration) {
        super(request, configuration);
    }

    @Override
    void read(JsonNode frame) {
        var content = frame.path("message").path("content");
        switch (Json.text(frame, "type")) {
            case "system" -> {
                if (Json.text(frame, "subtype").equals("init")) {
                    tools = names(frame.path("tools"));
                    available = names(frame.path("skills"));
                    systemPrompt = Json.text(frame, "system_prompt");
                }
            }
            case "assistant" -> {
                int next = turns.size();
                int turn = turns.computeIfAbsent(ClaudeUsage.messageId(frame, next), id -> next);
                Json.items(content).forEach(block -> block(block, Transcript.MoveKind.ASSISTANT_MESSAGE, turn));
            }
            case "user" -> Json.items(content).forEach(block -> block(block, Transcript.MoveKind.USER_MESSAGE, null));
            case "result" -> output = Json.text(frame, "result");
            default -> {}
        }
    }

    @Override
    Map<String, Integer> turns() {
        return turns;
    }

    @Override
    Transcript.Skills skills() {
        return new Transcript.Skills(loads, true, Map.of(), available, Map.of());
    }

    private void block(JsonNode block, Transcript.MoveKind speaker, @Nullable Integer turn) {
        var position = "#" + blocks++;
        switch (Json.text(block, "type")) {
            case "text" -> {
                if (!Json.text(block, "text").isEmpty()) {
                    put(position, List.of(move(speaker, "", "", block.path("text"), turn)));
                }
            }
            case "tool_use" -> {
                var key = "call " + block.path("id").asText(position);
                var tool = Json.text(block, "name");
                put(
                        key,
                        List.of(move(
                                Transcript.MoveKind.TOOL_CALL,
                                tool,
                                Json.text(block, "id"),
                                block.path("input"),
                                turn)));
                var skill = Json.text(block.path("input"), "skill");
                if (tool.equals("Skill") && !skill.isEmpty() && skillCalls.add(key)) {
                    loads.merge(name(skill), 1, Integer::sum);
                }
            }
            case "tool_result" ->
                put(
                        "result " + block.path("tool_use_id").asText(position),
                        List.of(move(
                                Transcript.MoveKind.TOOL_RESULT,
                                "",
                                Json.text(block, "tool_use_id"),
                                block.path("content"),
                                null)));
            default -> {}
        }
    }
}
