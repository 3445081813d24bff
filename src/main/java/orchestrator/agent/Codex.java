package orchestrator.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** Codex's exec command. Its usage covers the whole session so far. */
final class Codex extends Cli {
    private static final int MAX_REPLY_BYTES = 8 << 20;

    /** Where one version or another puts its running total. */
    private static final List<String> USAGE_PLACES =
            List.of("/usage", "/token_usage", "/total_token_usage", "/info/total_token_usage", "/info/usage");

    private JsonNode usage = MissingNode.getInstance();
    private JsonNode error = MissingNode.getInstance();
    private String lastMessage = "";
    private String model;
    private @Nullable Integer turns;
    private boolean inTurn;
    private boolean closed;
    private String reconnecting = "";
    private final Path home;
    private final int earlierRequests;

    Codex(Request request, Path scratchFile, Path home) {
        super(request, scratchFile);
        this.home = home;
        model = request.spec().model().orElse("");
        earlierRequests = request.session()
                .flatMap(id -> CodexRollout.read(home, id))
                .map(rollout -> rollout.requests().size())
                .orElse(0);
    }

    static Usage.Part part(String model, JsonNode counts) {
        return new Usage.Part(
                model,
                count(counts, "input_tokens"),
                count(counts, "output_tokens"),
                count(counts, "cached_input_tokens"),
                0,
                0,
                0);
    }

    @Override
    List<String> arguments() {
        // A resumed session keeps its first directory unless -C comes before "resume".
        var words = new ArrayList<>(List.of("exec", "-C", request.directory().toString()));
        request.session().ifPresent(id -> words.addAll(List.of("resume", id)));
        words.addAll(
                List.of("--dangerously-bypass-approvals-and-sandbox", "--json", "-o", scratchFile.toString(), "-"));
        return words;
    }

    @Override
    Optional<String> read(JsonNode event) {
        noteSession(Json.text(event, "thread_id"));
        var type = Json.text(event, "type");
        var message = Json.text(event, "message");
        reconnecting = type.equals("error") && message.startsWith("Reconnecting") ? message : "";
        if (type.startsWith("turn.")) {
            closed = type.equals("turn.completed") || type.equals("turn.failed");
            error = type.equals("turn.failed") ? event : MissingNode.getInstance();
            inTurn = !closed;
        }
        noteUsage(event);
        noteUsage(event.path("payload"));
        var item = event.path("item");
        if (Json.text(item, "type").equals("agent_message")) {
            lastMessage = Json.text(item, "text");
            return Optional.of(lastMessage);
        }
        return Optional.of(Json.text(item, "command")).filter(command -> !command.isEmpty());
    }

    @Override
    boolean closed() {
        return closed;
    }

    @Override
    boolean reconnecting() {
        return !reconnecting.isEmpty();
    }

    @Override
    Optional<String> signal(int exit) {
        return super.signal(exit).or(() -> Optional.of("SIGTERM").filter(name -> inTurn && exit == 1));
    }

    @Override
    Result result(int exit, String errors) {
        if (!error.isMissingNode()) {
            var failure = Failures.of(Json.text(error.path("error"), "message") + Json.text(error, "error"));
            return Json.text(error.path("error"), "codex_error_info").equals("usage_limit_exceeded")
                    ? new Result(Ending.OUT_OF_QUOTA, failure.text())
                    : failure;
        }
        if (reconnecting()) {
            return new Result(Ending.PROVIDER_FAILED, reconnecting);
        }
        // On SIGTERM it exits 1 in the middle of its turn, and names no error.
        if (inTurn && exit == 1 && !Text.lower(errors).contains("error")) {
            return new Result(Ending.INTERRUPTED, "");
        }
        var written =
                Files.isRegularFile(scratchFile, LinkOption.NOFOLLOW_LINKS) ? Disk.unchecked(this::writtenReply) : "";
        var reply = written.isBlank() ? lastMessage : written;
        return closed ? Failures.reply(reply, exit) : Failures.cutShort(reply, exit, errors);
    }

    @Override
    Usage usage() {
        var printed = part(model, usage);
        return Optional.ofNullable(session())
                .flatMap(id -> CodexRollout.read(home, id))
                .filter(rollout -> rollout.requests().size() > earlierRequests
                        && rollout.total().tokens() >= printed.tokens())
                .map(rollout -> used(
                        rollout.total(),
                        rollout.requests().stream().skip(earlierRequests).toList()))
                .orElseGet(() -> printed.tokens() == 0 ? Usage.NONE : used(printed, List.of()));
    }

    private Usage used(Usage.Part total, List<Usage.Part> requests) {
        return new Usage(List.of(total), turns, null, requests, Usage.Vendor.OPENAI);
    }

    private void noteUsage(JsonNode event) {
        USAGE_PLACES.stream()
                .map(event::at)
                .filter(block -> count(block, "input_tokens") + count(block, "output_tokens") > 0)
                .findFirst()
                .ifPresent(block -> usage = block);
        model = Json.text(event, "model").isEmpty() ? model : Json.text(event, "model");
        if (event.path("num_turns").isInt()) {
            turns = event.path("num_turns").intValue();
        }
    }

    private String writtenReply() throws IOException {
        try (var in = Files.newInputStream(scratchFile)) {
            return new String(in.readNBytes(MAX_REPLY_BYTES), UTF_8);
        }
    }
}
