package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import orchestrator.event.Usage;
import orchestrator.text.Json;

/** Adds up the tokens in Claude Code's stream, where no single frame has them all. */
final class ClaudeUsage {
    private final Map<String, Usage.Part> messages = new LinkedHashMap<>();

    /** A message's own frames hold the output count from its start; its closing delta has the real one. */
    private final Map<String, Long> finalOutput = new HashMap<>();

    /** A subagent's last message is not streamed. Its output is told when it hands back. */
    private final Map<String, Usage.Part> handBacks = new LinkedHashMap<>();

    private final Set<String> ofSubagents = new HashSet<>();
    private String model = "";

    static String messageId(JsonNode frame, int position) {
        return frame.path("message").path("id").asText(frame.path("request_id").asText("#" + position));
    }

    void read(JsonNode frame) {
        var message = frame.path("message");
        var handBack = frame.path("tool_use_result");
        switch (Json.text(frame, "type")) {
            case "system" -> model = frame.path("model").asText(model);
            case "assistant" -> {
                if (message.has("usage")) {
                    var id = messageId(frame, messages.size());
                    messages.put(id, part(message.path("model").asText(model), message.path("usage")));
                    if (frame.hasNonNull("parent_tool_use_id")) {
                        ofSubagents.add(id);
                    }
                }
            }
            case "stream_event" -> {
                var event = frame.path("event");
                if (Json.text(event, "type").equals("message_delta")
                        && event.path("usage").has("output_tokens")) {
                    finalOutput.put(
                            Json.text(frame, "api_message_id"), Cli.count(event.path("usage"), "output_tokens"));
                }
            }
            case "user" -> {
                if (handBack.has("usage") && handBack.has("agentId")) {
                    handBacks.putIfAbsent(
                            message.path("content").findPath("tool_use_id").asText(),
                            part(handBack.path("resolvedModel").asText(model), handBack.path("usage")));
                }
            }
            default -> {}
        }
    }

    Map<String, Usage.Part> messages() {
        var closed = new LinkedHashMap<>(messages);
        closed.replaceAll((id, part) -> part.withOutput(finalOutput.getOrDefault(id, part.output())));
        return closed;
    }

    Usage total(JsonNode result) {
        var rows = messages();
        int turns =
                (int) rows.values().stream().filter(part -> part.tokens() > 0).count();
        if (!finalOutput.isEmpty()) {
            result.path("modelUsage").forEachEntry((name, totals) -> addLeftover(rows, name, totals));
            handBacks.forEach(
                    (id, part) -> rows.put("back " + id, new Usage.Part(part.model(), 0, part.output(), 0, 0, 0, 0)));
        }
        var streamed = rows.values().stream().filter(part -> part.tokens() > 0).toList();
        var whole = part(streamed.isEmpty() ? model : streamed.get(0).model(), result.path("usage"));
        // The result leaves subagents out, and the messages of an older CLI undercount their output.
        var parts =
                whole.tokens() > streamed.stream().mapToLong(Usage.Part::tokens).sum() ? List.of(whole) : streamed;
        var cost = result.path("total_cost_usd");
        boolean reported = cost.isNumber() && cost.doubleValue() >= 0 && Double.isFinite(cost.doubleValue());
        return new Usage(
                parts,
                result.path("num_turns").asInt(turns),
                reported ? cost.doubleValue() : null,
                parts.equals(streamed) ? streamed : List.of(),
                Usage.Vendor.ANTHROPIC);
    }

    /** Output that the model's totals have and the stream lacks is its one unclosed message's, if all else agrees. */
    private void addLeftover(Map<String, Usage.Part> rows, String name, JsonNode totals) {
        var unclosed = rows.entrySet().stream()
                .filter(row -> row.getValue().model().equals(name) && !finalOutput.containsKey(row.getKey()))
                .toList();
        var seen = new Usage(
                Stream.concat(rows.values().stream(), handBacks.values().stream())
                        .filter(part -> part.model().equals(name))
                        .toList(),
                null,
                null);
        long leftover = Cli.count(totals, "outputTokens") - seen.sum(Usage.Part::output);
        if (unclosed.size() == 1
                && ofSubagents.contains(unclosed.get(0).getKey())
                && leftover > 0
                && Cli.count(totals, "inputTokens") == seen.sum(Usage.Part::input)
                && Cli.count(totals, "cacheReadInputTokens") == seen.sum(Usage.Part::cacheRead)
                && Cli.count(totals, "cacheCreationInputTokens") == seen.sum(Usage.Part::cacheWrite)) {
            var row = unclosed.get(0);
            row.setValue(row.getValue().withOutput(row.getValue().output() + leftover));
        }
    }

    private static Usage.Part part(String model, JsonNode usage) {
        long hour = Cli.count(usage.path("cache_creation"), "ephemeral_1h_input_tokens");
        long written = Math.max(
                Cli.count(usage, "cache_creation_input_tokens"),
                hour + Cli.count(usage.path("cache_creation"), "ephemeral_5m_input_tokens"));
        return new Usage.Part(
                model,
                Cli.count(usage, "input_tokens"),
                Cli.count(usage, "output_tokens"),
                0,
                Cli.count(usage, "cache_read_input_tokens"),
                written,
                hour);
    }
}
