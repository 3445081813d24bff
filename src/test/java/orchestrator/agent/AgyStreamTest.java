package orchestrator.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import orchestrator.event.Transcript;
import orchestrator.event.Usage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgyStreamTest {
    private static final String ID = "0a1b2c3d-0000-4000-8000-00000000abcd";
    private static final String STEPS = """
            {"event":"init","conversation_id":"%s","init":{"model":"gemini-3.8-flash-high","tools":["run_command"]}}
            {"event":"step_update","step_update":{"step_index":0,"step_type":"user_input","state":"DONE"}}
            {"event":"step_update","step_update":{"step_index":1,"step_type":"tool","state":"ACTIVE","tool_name":"run_command","tool_info":{"name":"run_command","parameters":{"CommandLine":"make"}}}}
            {"event":"step_update","step_update":{"step_index":2,"step_type":"agent_response","state":"ACTIVE","text_delta":"All "}}
            {"event":"step_update","step_update":{"step_index":"3","step_type":"tool","state":"ACTIVE"}}
            {"event":"step_update","step_update":{"step_index":2,"state":"DONE","text_delta":"set.","usage":{"input_tokens":90,"output_tokens":10,"cache_read_tokens":30}}}
            {"event":"step_update","step_update":{"step_index":2,"state":"DONE","text_delta":"set.","usage":{"input_tokens":90,"output_tokens":10,"cache_read_tokens":30}}}
            """.formatted(ID);
    private static final String TOOL_DONE = """
            {"event":"step_update","step_update":{"step_index":1,"state":"DONE","tool_info":{"name":"run_command","parameters":{"CommandLine":"make"},"output":"built"}}}
            """;
    private static final String SUCCESS = """
            {"event":"result","result":{"status":"SUCCESS","response":"All set.","usage":{"input_tokens":9000}}}
            """;
    private static final String STRUCTURED =
            "AGY_ERROR: {\"short_error\":\"Resets in 2.5h.\",\"status\":\"RESOURCE_EXHAUSTED\",\"error_code\":429,\"code_kind\":\"http\",\"retryable\":true}";

    private Replay replay;

    @BeforeEach
    void start(@TempDir Path folder) {
        replay = new Replay(folder);
    }

    @Test
    void aSuccessGivesItsReplyAndCountsEachStepOnce() {
        var outcome = replay.run("agy", STEPS + TOOL_DONE + SUCCESS, "error: Individual quota reached", 0);

        assertThat(outcome.completed()).isTrue();
        assertThat(outcome.reply()).isEqualTo("All set.");
        assertThat(outcome.session()).isEqualTo(ID);
        assertThat(outcome.usage().parts())
                .containsExactly(new Usage.Part("gemini-3.8-flash-high", 90, 10, 0, 30, 0, 0));
        assertThat(outcome.usage().turns()).isEqualTo(1);
        assertThat(replay.run("agy", STEPS + TOOL_DONE.replace("DONE", "ERROR") + SUCCESS, "", 0)
                        .completed())
                .isTrue();
    }

    @Test
    void itsTranscriptJoinsTheFramesOfEachStep() {
        var transcript = replay.transcript("agy", STEPS + TOOL_DONE + SUCCESS);

        assertThat(transcript.steps())
                .extracting(Transcript.Move::content)
                .containsExactly("{\"CommandLine\": \"make\"}", "built", "All set.");
        assertThat(transcript.tools()).containsExactly("run_command");
        assertThat(transcript.output()).isEqualTo("All set.");
    }

    @Test
    void aToolLeftRunningSpoilsASuccess() {
        var unnamed =
                "{\"event\":\"step_update\",\"step_update\":{\"step_index\":4,\"step_type\":\"tool\",\"state\":\"WAITING\"}}\n";
        var outcome = replay.run("agy", STEPS + unnamed + SUCCESS, "", 0);

        assertThat(outcome.ending()).isEqualTo(Ending.UNFINISHED_STEPS);
        assertThat(outcome.reply()).isEmpty();
        assertThat(outcome.exit()).isEqualTo(1);
        assertThat(outcome.failure())
                .isEqualTo("Antigravity ended with unfinished tool steps: step 1 (run_command), step 4.");
    }

    @Test
    void onlyTheLastResultCountsAndItsErrorIsRedactedBeforeItIsCut() {
        replay.env.put("SOME_KEY", "s3cret-s3cret");

        assertThat(replay.run("agy", SUCCESS + failed("ERROR", "x".repeat(1020) + "s3cret-s3cret and more"), "", 0)
                        .failure())
                .isEqualTo("x".repeat(1020) + "*** …");
        assertThat(replay.run("agy", STEPS + TOOL_DONE, "", 0).failure())
                .isEqualTo("Antigravity ended without a successful terminal result.");
        assertThat(replay.run("agy", failed("CANCELED", "stop"), "", 0).ending())
                .isEqualTo(Ending.INTERRUPTED);
    }

    @Test
    void quotaIsToldByItsThreeFormsWithTheResetThatTheyName() {
        assertThat(quota(failed("INTERRUPTED", "INDIVIDUAL quota reached. Resets in 1h5m."), ""))
                .endsWith("Resets in 1h5m.");
        assertThat(quota("", "cache resets in 9s\n  Error: Individual quota reached. Resets\n   in 3h 20m\n"))
                .endsWith("Resets in 3h 20m.");
        assertThat(quota("", "error: Individual quota reached.\n\nthe cache resets in 9s"))
                .endsWith("No reset time was named.");
        assertThat(quota("", STRUCTURED)).endsWith("Resets in 2.5h.");
        assertThat(quota("", STRUCTURED.replace("429", "429.0"))).isEmpty();
        assertThat(quota("", STRUCTURED.replace("true", "\"true\""))).isEmpty();
        assertThat(quota("", "the log says: Individual quota reached")).isEmpty();
    }

    private String quota(String output, String errors) {
        var outcome = replay.run("agy", output, errors, 1);
        return outcome.ending() == Ending.OUT_OF_QUOTA ? outcome.failure() : "";
    }

    private static String failed(String status, String error) {
        return "{\"event\":\"result\",\"result\":{\"status\":\"%s\",\"response\":\"\",\"error\":\"%s\"}}\n"
                .formatted(status, error);
    }
}
