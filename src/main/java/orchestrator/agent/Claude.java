package orchestrator.agent;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import orchestrator.event.Usage;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** Claude Code in print mode. */
final class Claude extends Cli {
    private final ClaudeUsage usage = new ClaudeUsage();
    private JsonNode result = MissingNode.getInstance();
    private String lastText = "";
    private boolean closed;
    private boolean answered;
    private JsonNode limit = MissingNode.getInstance();

    /** It prints a result while it waits for these, and another when it has seen how they ended. */
    private final Set<String> openTasks = new HashSet<>();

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
        usage.read(event);
        switch (Json.text(event, "type")) {
            case "result" -> {
                result = event;
                answered = true;
                closed = openTasks.isEmpty() || event.path("is_error").asBoolean();
            }
            case "system" -> system(event);
            case "rate_limit_event" -> limit = event.path("rate_limit_info");
            case "assistant" -> {
                closed = false;
                answered = false;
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
    boolean awaitsTask() {
        return !closed && !openTasks.isEmpty();
    }

    @Override
    Optional<Instant> resetsAt() {
        return Optional.of(count(limit, "resetsAt"))
                .filter(seconds -> seconds > 0 && limitReached())
                .map(Instant::ofEpochSecond);
    }

    @Override
    Result result(int exit, String errors) {
        if (result.isMissingNode() || (!closed && exit != 0)) {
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
        if (Json.text(result, "api_error").equals("usage_limit_reached")
                || worded.ending() == Ending.OUT_OF_QUOTA
                || (limitReached() && status == 429)) {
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
        // The cost in an earlier result leaves out what was spent since.
        return usage.total(answered ? result : MissingNode.getInstance());
    }

    @Override
    Map<String, Usage.Part> messages() {
        return usage.messages();
    }

    private boolean limitReached() {
        return Json.text(limit, "status").equals("rejected")
                && !limit.path("isUsingOverage").asBoolean();
    }

    private void system(JsonNode event) {
        switch (Json.text(event, "subtype")) {
            case "task_started" -> openTasks.add(Json.text(event, "task_id"));
            case "task_notification" -> openTasks.remove(Json.text(event, "task_id"));
            // A task that ended during the last turn starts another after its result.
            case "init" -> closed = false;
            default -> {}
        }
    }

    private Optional<String> message(JsonNode message) {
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
}
