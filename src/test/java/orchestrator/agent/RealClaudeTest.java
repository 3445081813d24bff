package orchestrator.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import orchestrator.config.AgentSpec;
import orchestrator.event.Event;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real CLI against a model on loopback. It runs where AGENT_CLI_DIR names the folder that holds `claude`. */
class RealClaudeTest {
    /** Longer than a CLI may linger after its result. */
    private static final String BUILD = "sleep 8; echo ok > built";

    @TempDir
    Path folder;

    @Test
    void aCommandThatGoesToTheBackgroundIsWaitedFor() throws IOException {
        var clis = System.getenv("AGENT_CLI_DIR");
        Assumptions.assumeTrue(clis != null, "AGENT_CLI_DIR is not set");
        var model = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        model.createContext("/v1/messages", this::answer);
        model.start();
        try {
            var replay = new Replay(folder);
            replay.env.putAll(Map.of(
                    "CLAUDE_BIN", clis + "/claude",
                    "ANTHROPIC_BASE_URL",
                            "http://127.0.0.1:" + model.getAddress().getPort(),
                    "ANTHROPIC_API_KEY", "scripted",
                    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1",
                    "IS_SANDBOX", "1",
                    "BASH_DEFAULT_TIMEOUT_MS", "1000"));
            var outcome = replay.run(AgentSpec.parse("claude"));

            assertThat(replay.heard).contains(new Event.AgentActivity("Waiting for the build."));
            assertThat(outcome.reply()).as(outcome.toString()).isEqualTo("It is built.");
            assertThat(outcome.usage().requests()).hasSize(3);
        } finally {
            model.stop(0);
        }
    }

    private void answer(HttpExchange http) throws IOException {
        try (http) {
            boolean begun = new String(http.getRequestBody().readAllBytes(), UTF_8).contains("toolu_build");
            var words = Files.exists(folder.resolve("built")) ? "It is built." : "Waiting for the build.";
            var block = begun
                    ? Map.of("type", "text", "text", "")
                    : Map.of("type", "tool_use", "id", "toolu_build", "name", "Bash", "input", Map.of());
            var delta = begun
                    ? Map.of("type", "text_delta", "text", words)
                    : Map.of(
                            "type",
                            "input_json_delta",
                            "partial_json",
                            Json.object().put("command", BUILD).toString());
            var message = Map.of(
                    "id",
                    "msg_" + Digest.random(8),
                    "type",
                    "message",
                    "role",
                    "assistant",
                    "model",
                    "scripted",
                    "content",
                    List.of(),
                    "usage",
                    Map.of("input_tokens", 10, "output_tokens", 1));
            var stream = event("message_start", Map.of("message", message))
                    + event("content_block_start", Map.of("index", 0, "content_block", block))
                    + event("content_block_delta", Map.of("index", 0, "delta", delta))
                    + event("content_block_stop", Map.of("index", 0))
                    + event(
                            "message_delta",
                            Map.of(
                                    "delta",
                                    Map.of("stop_reason", begun ? "end_turn" : "tool_use"),
                                    "usage",
                                    Map.of("output_tokens", 5)))
                    + event("message_stop", Map.of());
            http.getResponseHeaders().add("Content-Type", "text/event-stream");
            http.sendResponseHeaders(200, 0);
            http.getResponseBody().write(stream.getBytes(UTF_8));
        }
    }

    private static String event(String type, Map<String, ?> members) {
        return "event: " + type + "\ndata: " + ((ObjectNode) Json.tree(members)).put("type", type) + "\n\n";
    }
}
