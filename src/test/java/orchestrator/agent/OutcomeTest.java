package orchestrator.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.Needs;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run that ended badly still tells: when to try again, what killed it, and what it had used. */
class OutcomeTest {
    private static final String SESSION = "0a1b2c3d-0000-4000-8000-00000000abcd";
    private static final String TURN =
            "{\"type\":\"thread.started\",\"thread_id\":\"" + SESSION + "\"}\n{\"type\":\"turn.started\"}\n";

    private Path folder;
    private Replay replay;

    @BeforeEach
    void start(@TempDir Path temporary) {
        folder = temporary;
        replay = new Replay(folder);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            or try again at 11:00 AM.                  ; 2026-08-19T09:00:00Z
            Try again at 12:05 AM.                     ; 2026-08-18T22:05:00Z
            or try again at Aug 20th, 2026 12:27 PM.   ; 2026-08-20T10:27:00Z
            Resets in 1h 2.5m.                         ; 2026-08-19T07:02:30Z
            Claude AI usage limit reached|1798801200   ; 2027-01-01T11:00:00Z
            try again at Feb 31st, 2027 1:00 PM.       ;
            try again later.                           ;
            """)
    void aResetIsReadFromWords(String words, Instant reset) {
        assertThat(ResetTime.in(words, ZonedDateTime.parse("2026-08-19T08:00+02:00")))
                .isEqualTo(Optional.ofNullable(reset));
    }

    @Test
    void onlyTheStreamsOwnFailureIsALimit() {
        assertThat(replay.run("claude", Replay.recording("claude-usage-limit.jsonl"), "", 1)
                        .resetsAt())
                .isEqualTo(Instant.ofEpochSecond(1798801200));
        assertThat(replay.run("codex", Replay.recording("codex-usage-limit.jsonl"), "", 1)
                        .resetsAt())
                .isNotNull();
        assertThat(replay.run("claude", result("You've hit your session limit\nis the text to show.", false), "", 0)
                        .completed())
                .isTrue();
        assertThat(replay.run("claude", result("Credit balance is too low", false), "", 0)
                        .completed())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "codex, Quota exceeded. Check your plan and billing details., OUT_OF_QUOTA",
        "codex, Your workspace is out of credits., OUT_OF_QUOTA",
        "codex, You hit your spend cap set by the owner., OUT_OF_QUOTA",
        "claude, Credit balance is too low, OUT_OF_QUOTA",
        "claude, API Error: 400 You have reached your specified API usage limits., OUT_OF_QUOTA",
        "claude, OAuth token revoked, SIGNED_OUT"
    })
    void eachWordingHasItsEnding(String backend, String words, Ending ending) {
        var stream = backend.equals("claude")
                ? result(words, true)
                : "{\"type\":\"turn.failed\",\"error\":{\"message\":\"" + words + "\"}}";
        var outcome = replay.run(backend, stream, "", 1);
        assertThat(outcome.ending()).isEqualTo(ending);
        assertThat(outcome.resetsAt()).isNull();
    }

    @Test
    void aKilledRunNamesItsSignalAndWasKnownWhileItRan() {
        var outcome = replay.script("claude", Replay.recording("claude-sigterm.jsonl"), "kill -9 $$");
        assertThat(List.of(outcome.ending(), outcome.signal(), outcome.shutdown()))
                .isEqualTo(List.of(Ending.INTERRUPTED, "SIGKILL", false));
        assertThat(replay.soFar.get(0).session()).isNotNull().isEqualTo(outcome.session());
        assertThat(outcome.usage().sum(Usage.Part::input)).isEqualTo(100);
        assertThat(replay.script("claude", "", "kill -ABRT $$").signal()).isEqualTo("SIGABRT");
        assertThat(replay.run("codex", TURN, "", 1).signal()).isEqualTo("SIGTERM");
    }

    @Test
    void aResultThatOnlyWaitedForATaskIsNoReply() {
        var waiting =
                "{\"type\":\"system\",\"subtype\":\"task_started\",\"task_id\":\"b1\"}\n" + result("Waiting.", false);
        assertThat(replay.run("claude", waiting, "", 1).ending()).isEqualTo(Ending.FAILED);
        assertThat(replay.run("claude", waiting + result("Built.", false), "", 0)
                        .reply())
                .isEqualTo("Built.");
    }

    @Test
    void codexWaitingForTheNetworkIsAnOutageAndNoActivity() {
        replay.env.put("AGENT_STALL_TIMEOUT", "1");
        var outcome = replay.script(
                "codex",
                TURN + "{\"type\":\"error\",\"message\":\"Reconnecting... waiting for network\"}\n",
                "while sleep 0.2; do tail -1 out; done");
        assertThat(outcome.ending()).isEqualTo(Ending.PROVIDER_FAILED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "on"})
    void aKilledCodexRunHasItsModelAndItsOwnRequestsFromTheRollout(String sandbox, @TempDir Path home) {
        if (sandbox.equals("on")) {
            Needs.bubblewrap();
        }
        replay.env.putAll(Map.of("AGENT_SANDBOX", sandbox, "HOME", home.toString()));
        var rollout = home.resolve(".codex/sessions/2027/01/02/rollout-2027-01-02T10-53-11-" + SESSION + ".jsonl");
        Disk.write(rollout, "{\"type\":\"turn_context\",\"payload\":{\"model\":\"gpt-5.5\"}}\n" + counted(100, 100));
        Disk.write(folder.resolve("more"), counted(100, 100) + counted(300, 200) + counted(700, 400));
        replay.session = Optional.of(SESSION);

        assertThat(replay.script("codex", TURN, "kill -9 $$").usage().parts()).isEmpty();
        var usage = replay.script("codex", TURN, "cat more >> " + rollout + "; kill -9 $$")
                .usage();
        assertThat(Disk.read(rollout).orElseThrow().contains("700")).isEqualTo(sandbox.equals("off"));
        assertThat(usage.parts()).containsExactly(new Usage.Part("gpt-5.5", 700, 0, 0, 0, 0, 0));
        assertThat(usage.requests()).extracting(Usage.Part::input).containsExactly(200L, 400L);
    }

    @Test
    void agyWorksInTheWorktreeAndIsStoppedWhenItStartsAnotherConversation() {
        replay.session = Optional.of(SESSION.replace("abcd", "1234"));
        var outcome =
                replay.script("agy", "{\"event\":\"init\",\"conversation_id\":\"" + SESSION + "\"}\n", "sleep 600");
        assertThat(outcome.ending()).isEqualTo(Ending.SESSION_LOST);
        assertThat(replay.script("agy", "", "echo \"$@\" >&2").errors()).contains("--add-dir " + folder);
    }

    @Test
    void codexKeepsItsKey() {
        replay.env.put("CODEX_API_KEY", "sk-for-codex-only");
        assertThat(replay.script("codex", "", "echo \"key=$CODEX_API_KEY\" >&2").errors())
                .isEqualTo("key=***");
        assertThat(replay.configuration().secrets().commandEnvironment()).doesNotContainKey("CODEX_API_KEY");
    }

    private static String counted(int total, int last) {
        return "{\"payload\":{\"info\":{\"total_token_usage\":{\"input_tokens\":%d},\"last_token_usage\":{\"input_tokens\":%d}}}}\n"
                .formatted(total, last);
    }

    private static String result(String text, boolean failed) {
        return Json.object().put("type", "result").put("is_error", failed).put("result", text) + "\n";
    }
}
