package orchestrator.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.AgentSpec;
import orchestrator.event.Usage;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.quicktheories.QuickTheory;
import org.quicktheories.generators.SourceDSL;

class UsageTest {
    @TempDir
    Path folder;

    @Test
    void claudesSubagentsAreCountedFromHandBacksAndLeftovers() {
        var stream = """
                not json
                {"type":"stream_event","api_message_id":"a","event":{"type":"message_delta","usage":{"output_tokens":50}}}
                {"type":"assistant","message":{"id":"a","model":"big","usage":{"input_tokens":"10","output_tokens":1,"cache_read_input_tokens":7.9,"cache_creation":{"ephemeral_5m_input_tokens":3,"ephemeral_1h_input_tokens":2}}}}
                {"type":"assistant","parent_tool_use_id":"t","message":{"id":"b","model":"small","usage":{"input_tokens":20,"output_tokens":2,"cache_read_input_tokens":true}}}
                {"type":"user","message":{"content":[{"tool_use_id":"t"}]},"tool_use_result":{"agentId":"x","resolvedModel":"small","usage":{"input_tokens":5,"output_tokens":30}}}
                {"type":"user","message":{"content":[{"tool_use_id":"t"}]},"tool_use_result":{"agentId":"x","resolvedModel":"small","usage":{"input_tokens":5,"output_tokens":30}}}
                {"type":"result","result":"ok","total_cost_usd":0,"modelUsage":{"small":{"inputTokens":25,"outputTokens":100}}}
                """;

        assertThat(usage("claude", stream))
                .usingRecursiveComparison()
                .ignoringFields("requests", "vendor")
                .isEqualTo(new Usage(
                        List.of(
                                new Usage.Part("big", 10, 50, 0, 7, 5, 2),
                                new Usage.Part("small", 20, 70, 0, 0, 0, 0),
                                new Usage.Part("small", 0, 30, 0, 0, 0, 0)),
                        2,
                        0.0));
        assertThat(usage("claude", stream.replace("\"inputTokens\":25", "\"inputTokens\":99"))
                        .sum(Usage.Part::output))
                .isEqualTo(82);
    }

    @Test
    void codexsLastTotalStandsWhereverItIsPut() {
        var first = "{\"type\":\"turn.completed\",\"usage\":{\"input_tokens\":5,\"output_tokens\":1}}\n";
        var later = """
                {"payload":{"model":"gpt-5.5","info":{"total_token_usage":{"input_tokens":90,"cached_input_tokens":40,"output_tokens":9}}}}
                {"type":"turn.completed","usage":{"input_tokens":0,"output_tokens":"junk"}}
                """;

        assertThat(usage("codex", first).parts()).containsExactly(new Usage.Part("named-model", 5, 1, 0, 0, 0, 0));
        assertThat(usage("codex", first + later).parts())
                .containsExactly(new Usage.Part("gpt-5.5", 90, 9, 40, 0, 0, 0));
    }

    /** Real frames with members swapped for junk, in any order. */
    @Test
    void noStreamMakesAReaderThrowOrCountBelowZero() {
        var frames = Stream.of("claude-success", "claude-usage-limit", "codex-success", "codex-auth")
                .flatMap(name -> Replay.recording(name + ".jsonl").lines())
                .collect(Collectors.toCollection(ArrayList::new));
        frames.add(
                "{\"event\":\"step_update\",\"step_update\":{\"step_index\":1,\"step_type\":\"tool\",\"state\":\"DONE\",\"tool_info\":{\"output\":1},\"usage\":{\"input_tokens\":1}}}");
        frames.add("{\"event\":\"result\",\"result\":{\"status\":\"SUCCESS\",\"response\":\"ok\"}}");
        var replay = new Replay(folder);
        replay.env.put("TRACK_SKILL_TRIGGERS", "on");
        var configuration = replay.configuration();
        var request =
                new Request(AgentSpec.parse("claude"), "", Optional.empty(), new Replay(folder).place(), Duration.ZERO);
        var scratch = folder.resolve("none");

        QuickTheory.qt()
                .withFixedSeed(9)
                .withExamples(300)
                .forAll(SourceDSL.longs().all())
                .checkAssert(seed -> {
                    var random = new Random(seed);
                    var stream = random.ints(20, 0, frames.size())
                            .mapToObj(i -> damaged(Json.parse(frames.get(i)), random))
                            .toList();
                    for (var cli : List.of(
                            new Claude(request, scratch),
                            new Codex(request, scratch, folder),
                            new Agy(request, scratch, text -> text))) {
                        stream.forEach(cli::read);
                        assertThat(cli.result(random.nextInt(2), "").ending()).isNotNull();
                        assertThat(cli.usage().parts())
                                .allMatch(part -> part.tokens() > 0 && part.input() >= 0 && part.output() >= 0);
                    }
                    for (var recorder : List.of(
                            new ClaudeRecorder(request, configuration),
                            new CodexRecorder(request, configuration),
                            new AgyRecorder(request, configuration))) {
                        stream.forEach(recorder::accept);
                        assertThat(recorder.finish(Map.of())).isPresent();
                    }
                });
    }

    private static JsonNode damaged(JsonNode node, Random random) {
        var junk =
                List.of("null", "-1", "1e999", "9223372036854775807", "\"NaN\"", "\"\"", "[]", "[null]", "{}", "true");
        if (random.nextInt(10) == 0) {
            return Json.parse(junk.get(random.nextInt(junk.size())));
        }
        node.properties().forEach(member -> member.setValue(damaged(member.getValue(), random)));
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            ((ArrayNode) node).set(i, damaged(node.get(i), random));
        }
        return node;
    }

    private Usage usage(String backend, String stream) {
        return new Replay(folder).run(backend, stream, "", 0).usage();
    }
}
