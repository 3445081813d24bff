package orchestrator.agent;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.event.Usage;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** Claude Code in print mode. */
final class Claude extends Cli {
    private final Map<String, Usage.Part> messages = new LinkedHashMap<>();
    private JsonNode result = MissingNode.getInstance();
    private String model = "";
    private String lastText = "";
    private boolean closed;

    Claude(Request request, Path scratchFile) {
        super(request, scratchFile);
    }

    @Override
    List<String> arguments() {
        var words = new ArrayList<>(List.of(
                "-p",
                "--dangerously-skip-permissions",
                "--output-format",
                "stream-json",
                "--include-partial-messages",
                "--verbose"));
        request.session().ifPresent(id -> words.addAll(List.of("--resume", id)));
        return words;
    }

    @Override
    Optional<String> read(JsonNode event) {
        noteSession(Json.text(event, "session_id"));
        switch (Json.text(event, "type")) {
            case "system" -> model = event.path("model").asText(model);
            case "stream_event" -> finishMessage(event);
            case "result" -> {
                result = event;
                closed = true;
            }
            case "assistant" -> {
                closed = false;
                return message(event.path("message"));
            }
            default -> {}
        }
        return Optional.empty();
    }

    @Override
    boolean closed() {
        return closed;
    }

    @Override
    Result result(int exit, String errors) {
        if (result.isMissingNode()) {
            return Failures.cutShort(lastText, exit, errors);
        }
        var text = Json.text(result, "result");
        if (!result.path("is_error").asBoolean()) {
            return Failures.reply(text, result.has("is_error") ? 0 : exit);
        }
        var worded = Failures.of(Text.paragraphs(
                text,
                Json.items(result.path("errors")).map(JsonNode::asText).collect(joining("\n")),
                text.isBlank() ? errors : ""));
        int status = result.path("api_error_status").asInt();
        if (Json.text(result, "api_error").equals("usage_limit_reached") || worded.ending() == Ending.OUT_OF_QUOTA) {
            return new Result(Ending.OUT_OF_QUOTA, worded.text());
        }
        if (status == 401 || status == 429 || status >= 500) {
            return new Result(status == 401 ? Ending.SIGNED_OUT : Ending.PROVIDER_FAILED, worded.text());
        }
        return Json.text(result, "terminal_reason").equals("prompt_too_long")
                ? new Result(Ending.SESSION_LOST, worded.text())
                : worded;
    }

    @Override
    Usage usage() {
        var streamed =
                messages.values().stream().filter(part -> part.tokens() > 0).toList();
        var whole = part(streamed.isEmpty() ? model : streamed.get(0).model(), result.path("usage"));
        // The result leaves subagents out, and the messages of an older CLI undercount their output.
        var parts =
                whole.tokens() > streamed.stream().mapToLong(Usage.Part::tokens).sum() ? List.of(whole) : streamed;
        var cost = result.path("total_cost_usd");
        return new Usage(
                parts, result.path("num_turns").asInt(streamed.size()), cost.isNumber() ? cost.doubleValue() : null);
    }

    private Optional<String> message(JsonNode message) {
        if (message.has("usage")) {
            messages.put(
                    message.path("id").asText("#" + messages.size()),
                    part(message.path("model").asText(model), message.path("usage")));
        }
        Optional<String> activity = Optional.empty();
        for (var block : message.path("content")) {
            if (Json.text(block, "type").equals("text")) {
                lastText = Json.text(block, "text");
                activity = Optional.of(lastText);
            } else if (Json.text(block, "type").equals("tool_use")) {
                activity = Optional.of(Json.text(block, "name") + " "
                        + block.path("input")
                                .valueStream()
                                .findFirst()
                                .map(JsonNode::asText)
                                .orElse(""));
            }
        }
        return activity;
    }

    /** A message's own frames hold the output count from its start; the closing delta has the real one. */
    private void finishMessage(JsonNode frame) {
        if (Json.text(frame.path("event"), "type").equals("message_delta")) {
            long output = count(frame.path("event").path("usage"), "output_tokens");
            messages.computeIfPresent(
                    Json.text(frame, "api_message_id"),
                    (id, old) -> new Usage.Part(
                            old.model(),
                            old.input(),
                            output,
                            0,
                            old.cacheRead(),
                            old.cacheWrite(),
                            old.cacheWriteHour()));
        }
    }

    private static Usage.Part part(String model, JsonNode usage) {
        long hour = count(usage.path("cache_creation"), "ephemeral_1h_input_tokens");
        long written = Math.max(
                count(usage, "cache_creation_input_tokens"),
                hour + count(usage.path("cache_creation"), "ephemeral_5m_input_tokens"));
        return new Usage.Part(
                model,
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                0,
                count(usage, "cache_read_input_tokens"),
                written,
                hour);
    }
}
