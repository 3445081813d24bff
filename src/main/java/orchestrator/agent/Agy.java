package orchestrator.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The Antigravity CLI, built from its documented stream. It takes its prompt as an argument. */
final class Agy extends Cli {
    private static final int MAX_ARGUMENT_BYTES = 120_000;
    private static final int MAX_ERROR = 1024;
    private static final String QUOTA = "individual quota reached";
    private static final String STRUCTURED = "AGY_ERROR:";

    /** Where one diagnostic on standard error ends and the next begins. */
    private static final Pattern BETWEEN_DIAGNOSTICS =
            Pattern.compile("(?m)^(?=\\h*(?:(?i:error:)|" + STRUCTURED + "|$))");

    private static final Pattern RESET = Pattern.compile("(?i)resets\\s+in\\s+((?:\\d+(?:\\.\\d+)?[hms]\\s*){1,3})");

    /** What is known of one step, whose frames repeat and may be sparse. */
    private static final class Progress {
        boolean tool;
        boolean userInput;
        String name = "";
        String state = "";
        JsonNode usage = MissingNode.getInstance();
    }

    private final Map<Integer, Progress> steps = new TreeMap<>();
    private final UnaryOperator<String> redact;
    private JsonNode result = MissingNode.getInstance();
    private String model;

    Agy(Request request, Path scratchFile, UnaryOperator<String> redact) {
        super(request, scratchFile);
        this.redact = redact;
        model = request.spec().model().orElse("");
    }

    @Override
    List<String> arguments() {
        var words = new ArrayList<>(
                List.of("--dangerously-skip-permissions", "--output-format", "stream-json", "--input-format", "text"));
        words.addAll(List.of("--print-timeout", request.timeout().toSeconds() + "s"));
        // Without this its tools work in a scratch folder of its own.
        words.addAll(List.of("--add-dir", request.directory().toString()));
        request.session().ifPresent(id -> words.addAll(List.of("--conversation", id)));
        var prompt = request.prompt().replace("\0", "");
        if (prompt.getBytes(UTF_8).length > MAX_ARGUMENT_BYTES) {
            Disk.unchecked(() -> Files.write(scratchFile, request.prompt().getBytes(UTF_8)));
            prompt = "Your task is too long for a command line. Read all of " + scratchFile + " and do what it says.";
        }
        words.addAll(List.of("--print", prompt));
        return words;
    }

    @Override
    String input() {
        return "";
    }

    @Override
    Optional<String> read(JsonNode event) {
        var kind = Json.text(event, "event");
        var payload = event.path(kind);
        noteSession(Json.text(event, "conversation_id"));
        noteSession(Json.text(payload, "conversation_id"));
        if (kind.equals("init")) {
            model = payload.path("model").asText(model);
        } else if (kind.equals("result")) {
            result = payload;
        } else if (kind.equals("step_update") && payload.path("step_index").isInt()) {
            return Optional.of(update(payload).name).filter(name -> !name.isEmpty());
        }
        return Optional.empty();
    }

    @Override
    boolean closed() {
        return !result.isMissingNode() || astray();
    }

    /** Asked for a conversation that it does not know, it only warns, and starts another that knows nothing of the task. */
    @Override
    boolean astray() {
        var begun = session();
        return begun != null
                && request.session()
                        .filter(asked -> !asked.equalsIgnoreCase(begun))
                        .isPresent();
    }

    @Override
    Result result(int exit, String errors) {
        if (astray()) {
            return new Result(Ending.SESSION_LOST, "Antigravity does not know the conversation to resume.");
        }
        var status = Json.text(result, "status");
        var unfinished = steps.entrySet().stream()
                .filter(step ->
                        step.getValue().tool && !List.of("DONE", "ERROR").contains(step.getValue().state))
                .map(step -> "step " + step.getKey()
                        + (step.getValue().name.isEmpty() ? "" : " (" + step.getValue().name + ")"))
                .collect(joining(", "));
        if (status.equals("SUCCESS") && result.path("response").isTextual() && unfinished.isEmpty()) {
            return Failures.reply(Json.text(result, "response"), exit);
        }
        var whole = status.equals("SUCCESS") ? "" : redact.apply(Json.text(result, "error"));
        var error = Text.length(whole) > MAX_ERROR ? Text.head(whole, MAX_ERROR) + "…" : whole;
        var quota = Stream.concat(
                        Stream.of(whole).filter(text -> Text.lower(text).contains(QUOTA)),
                        BETWEEN_DIAGNOSTICS.splitAsStream(errors).flatMap(Agy::aboutQuota))
                .toList();
        if (!quota.isEmpty()) {
            var reset = RESET.matcher(String.join("\0", quota));
            return new Result(
                    Ending.OUT_OF_QUOTA,
                    "Individual quota reached. "
                            + (reset.find()
                                    ? "Resets in " + reset.group(1).strip() + "."
                                    : "No reset time was named."));
        }
        if (status.equals("CANCELED") || status.equals("INTERRUPTED")) {
            return new Result(Ending.INTERRUPTED, error);
        }
        if (!unfinished.isEmpty()) {
            return new Result(
                    Ending.UNFINISHED_STEPS,
                    Text.paragraphs(error, "Antigravity ended with unfinished tool steps: " + unfinished + "."));
        }
        return Failures.of(error.isEmpty() ? "Antigravity ended without a successful terminal result." : error);
    }

    @Override
    int failedExit(int exit) {
        return exit == 0 ? 1 : exit;
    }

    @Override
    Usage usage() {
        var parts = steps.values().stream()
                .map(step -> new Usage.Part(
                        model,
                        count(step.usage, "input_tokens"),
                        count(step.usage, "output_tokens"),
                        0,
                        count(step.usage, "cache_read_tokens"),
                        0,
                        0))
                .filter(part -> part.tokens() > 0)
                .toList();
        int turns = (int) steps.values().stream()
                .filter(step -> step.userInput && step.state.equals("DONE"))
                .count();
        return new Usage(parts, turns == 0 ? null : turns, null, parts, Usage.Vendor.GOOGLE);
    }

    private Progress update(JsonNode frame) {
        var step = steps.computeIfAbsent(frame.path("step_index").intValue(), index -> new Progress());
        var type = Json.text(frame, "step_type");
        step.tool |= type.equals("tool") || frame.path("tool_info").isObject();
        step.userInput |= type.equals("user_input");
        Stream.of(
                        Json.text(frame.path("tool_info"), "name"),
                        Json.text(frame, "tool_name"),
                        Json.text(frame, "tool"),
                        Json.text(frame.path("tool"), "name"),
                        step.tool ? Json.text(frame, "name") : "")
                .filter(name -> !name.isEmpty())
                .findFirst()
                .ifPresent(name -> {
                    step.name = name;
                    step.tool = true;
                });
        var state = Json.text(frame, "state");
        step.state = state.isEmpty() ? step.state : state;
        step.usage = state.equals("DONE") && frame.has("usage") ? frame.path("usage") : step.usage;
        return step;
    }

    /** The diagnostic's words, if it says that the quota is spent. */
    private static Stream<String> aboutQuota(String diagnostic) {
        var first = diagnostic.lines().findFirst().orElse("").strip();
        if (!first.startsWith(STRUCTURED)) {
            return Text.lower(first).startsWith("error:") && Text.lower(first).contains(QUOTA)
                    ? Stream.of(diagnostic)
                    : Stream.empty();
        }
        var error = Json.parse(first.substring(STRUCTURED.length()));
        boolean spent = Json.text(error, "status").equals("RESOURCE_EXHAUSTED")
                && error.path("error_code").isInt()
                && error.path("error_code").intValue() == 429
                && Json.text(error, "code_kind").equals("http")
                && error.path("retryable").booleanValue();
        return spent ? error.valueStream().filter(JsonNode::isTextual).map(JsonNode::asText) : Stream.empty();
    }
}
