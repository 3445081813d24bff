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

/** Codex's exec command. Its usage covers the whole session so far. */
final class Codex extends Cli {
    private static final int MAX_REPLY_BYTES = 8 << 20;

    private JsonNode usage = MissingNode.getInstance();
    private JsonNode error = MissingNode.getInstance();
    private String lastMessage = "";
    private boolean closed;

    Codex(Request request, Path scratchFile) {
        super(request, scratchFile);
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
        if (type.startsWith("turn.")) {
            closed = type.equals("turn.completed") || type.equals("turn.failed");
            error = type.equals("turn.failed") ? event.withObjectProperty("error") : MissingNode.getInstance();
            usage = count(event.path("usage"), "input_tokens") + count(event.path("usage"), "output_tokens") > 0
                    ? event.path("usage")
                    : usage;
        }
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
    Result result(int exit, String errors) {
        if (!error.isMissingNode()) {
            var failure = Failures.of(Json.text(error, "message"));
            return Json.text(error, "codex_error_info").equals("usage_limit_exceeded")
                    ? new Result(Ending.OUT_OF_QUOTA, failure.text())
                    : failure;
        }
        var written =
                Files.isRegularFile(scratchFile, LinkOption.NOFOLLOW_LINKS) ? Disk.unchecked(this::writtenReply) : "";
        var reply = written.isBlank() ? lastMessage : written;
        return closed ? Failures.reply(reply, exit) : Failures.cutShort(reply, exit, errors);
    }

    @Override
    Usage usage() {
        var part = new Usage.Part(
                request.spec().model().orElse(""),
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                count(usage, "cached_input_tokens"),
                0,
                0,
                0);
        return part.tokens() == 0 ? Usage.NONE : new Usage(List.of(part), null, null);
    }

    private String writtenReply() throws IOException {
        try (var in = Files.newInputStream(scratchFile)) {
            return new String(in.readNBytes(MAX_REPLY_BYTES), UTF_8);
        }
    }
}
