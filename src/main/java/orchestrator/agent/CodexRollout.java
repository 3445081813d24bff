package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.event.Usage;
import orchestrator.text.Json;
import orchestrator.text.JsonLines;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Codex's own record of a session. Its stream names no model and gives tokens only when a turn ends well, while this
 * has both for each request.
 */
final class CodexRollout {
    private static final Logger LOG = LoggerFactory.getLogger(CodexRollout.class);
    private static final long MAX_BYTES = 256 << 20;
    private static final int MAX_LINE_BYTES = 1 << 20;

    private final List<Usage.Part> requests = new ArrayList<>();
    private Usage.Part total = Codex.part("", MissingNode.getInstance());
    private String model = "";

    private CodexRollout() {}

    /** Empty when there is no record of a request. */
    static Optional<CodexRollout> read(Path codexHome, String session) {
        var sessions = codexHome.resolve("sessions");
        if (!Files.isDirectory(sessions)) {
            return Optional.empty();
        }
        // An agent can write here, so no link or pipe is opened.
        try (var found = Files.find(
                sessions,
                4,
                (file, kind) -> kind.isRegularFile()
                        && kind.size() <= MAX_BYTES
                        && file.toString().endsWith("-" + session + ".jsonl"))) {
            var file = found.findFirst();
            return file.isPresent() ? read(file.get()) : Optional.empty();
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Codex's record of session {} cannot be read: {}", session, e.toString());
            return Optional.empty();
        }
    }

    /** Oldest first. */
    List<Usage.Part> requests() {
        return requests;
    }

    /** The session's tokens after its last request. */
    Usage.Part total() {
        return total;
    }

    private static Optional<CodexRollout> read(Path file) throws IOException {
        var rollout = new CodexRollout();
        // A pipe may have just taken its place. Opened for writing too, that does not block, and it has no size.
        try (var channel = Files.newByteChannel(
                file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
            if (channel.size() > 0) {
                JsonLines.read(Channels.newInputStream(channel), MAX_LINE_BYTES, rollout::take);
            }
        }
        return Optional.of(rollout).filter(read -> !read.requests.isEmpty());
    }

    private void take(JsonNode line) {
        var payload = line.path("payload");
        if (Json.text(line, "type").equals("turn_context")) {
            model = Text.head(Json.text(payload, "model"), 200);
        }
        var soFar = Codex.part(model, payload.at("/info/total_token_usage"));
        // The same counts come again with each piece of news about rate limits.
        if (soFar.tokens() > total.tokens()) {
            total = soFar;
            requests.add(Codex.part(model, payload.at("/info/last_token_usage")));
        }
    }
}
