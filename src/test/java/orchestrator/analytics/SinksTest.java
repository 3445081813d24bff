package orchestrator.analytics;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import orchestrator.agent.Replay;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.Role;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.World;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SinksTest {
    private static final Instant NOW = Instant.parse("2026-09-01T12:00:00.7Z");
    private static final Events.Origin ORIGIN = new Events.Origin("acme/café", 7, "implementing");
    private static final Event.AgentRun RUN = new Event.AgentRun(Role.DEVELOPER, "claude", "claude", null, 1, 2);

    record Shared(int cycleId, String phase) {}

    record LateVerdict(@JsonUnwrapped Shared shared, Role verdict, Integer childCount) implements Event {}

    record TerminalArtifactCleanup(String outcome) implements Event {}

    private Path logs;
    private Replay replay;

    @BeforeEach
    void keepEverything(@TempDir Path folder) {
        logs = folder.resolve("logs");
        replay = new Replay(folder);
        replay.env.putAll(Map.of(
                "EVENT_LOG_PATH",
                logs + "/audit.jsonl",
                "TRAJECTORY_LOG_PATH",
                logs + "/trajectories.jsonl",
                "TRACK_SKILL_TRIGGERS",
                "on"));
    }

    @Test
    void anIssuesRoadLeavesItsRecordsInEachFile() {
        var sinks = new Sinks(replay.configuration(), Clock.fixed(NOW, ZoneOffset.UTC));
        try (var world = new World()) {
            world.env.put("TRAJECTORY_LOG_PATH", replay.env.get("TRAJECTORY_LOG_PATH"));
            world.repo.commit(
                    "main",
                    Map.of(
                            ".claude/skills/test/SKILL.md",
                            "",
                            ".agents/skills/test/SKILL.md",
                            "",
                            ".agents/skills/deep/er/SKILL.md",
                            ""),
                    "add skills");
            world.deliver();
            // The board would be written a moment later, when the folder is being removed.
            List.copyOf(world.events).stream()
                    .filter(emitted -> !(emitted.event() instanceof Event.Standing))
                    .forEach(emitted -> sinks.emit(emitted.origin(), emitted.event()));
            assertThat(kinds("trajectories")).hasSameSizeAs(world.runs);
        }

        assertThat(kinds("audit"))
                .containsOnly(
                        "stage_enter",
                        "agent_run_budget",
                        "agent_spawn",
                        "agent_exit",
                        "pr_opened",
                        "review_verdict",
                        "late_measurement");
        assertThat(kinds("analytics"))
                .containsOnly(
                        "stage_enter",
                        "agent_run_budget",
                        "agent_exit",
                        "stage_evaluation",
                        "repo_skill_catalog",
                        "late_measurement");
        assertThat(String.join("", lines("audit")) + String.join("", lines("analytics")))
                .doesNotContain("Please do it");
        assertThat(lines("trajectories").get(0)).contains("Please do it");
        assertThat(lines("analytics").stream()
                        .filter(line -> line.contains("repo_skill_catalog"))
                        .toList())
                .last()
                .asString()
                .contains(
                        "\"issue\": 0",
                        "\"skills_available\": [\"test\"]",
                        "\"skill_levels\": {\"test\": \"project\"}",
                        "\"skill_paths\": {\"test\": [\".agents/skills/test/SKILL.md\", \".claude/skills/test/SKILL.md\"]}");
    }

    @Test
    void anyEventIsWrittenByItsNameAndMembers() {
        emit(
                new LateVerdict(new Shared(3, "measuring"), Role.QUESTION, null),
                new TerminalArtifactCleanup("cleaned"),
                new Event.AgentRunBudget(Event.Phase.EXHAUSTED, 5, 5, 6, null, null),
                new Event.AgentRunBudget(Event.Phase.EXTENDED, 0, 0, 6, null, null),
                new Event.AgentActivity("secret work"));

        var late = """
                {"cycle_id": 3, "event": "late_verdict", "issue": 7, "phase": "measuring", "repo": "acme/caf\\u00e9", "stage": "implementing", "ts": "2026-09-01T12:00:00+00:00", "verdict": "question"}""";
        assertThat(kinds("audit")).containsExactly("late_verdict", "agent_run_budget", "agent_run_budget");
        assertThat(lines("audit").get(0)).isEqualTo(late);
        assertThat(lines("analytics")).hasSize(4).startsWith(late);
        assertThat(lines("analytics").get(1))
                .contains("terminal_artifact_cleanup")
                .doesNotContain("stage");
        assertThat(lines("analytics").get(2)).contains("\"reason\": \"allowance_exceeded\", \"remaining\": 0");
        assertThat(lines("analytics").get(3)).contains("\"remaining\": \"unlimited\"");
    }

    @Test
    void aRecordedRunGivesItsExitSkillsAndTrajectory() throws IOException {
        var skill =
                "{\"type\":\"assistant\",\"message\":{\"id\":\"m\",\"content\":[{\"type\":\"tool_use\",\"id\":\"s\",\"name\":\"Skill\",\"input\":{\"skill\":\"verify\"}}]}}\n";
        run(skill + skill + Replay.recording("claude-success.jsonl"));

        var exit = (ObjectNode) Json.parse(lines("analytics").get(0));
        assertThat(Json.items(exit.remove("skills_available")).map(JsonNode::asText))
                .contains("verify");
        assertThat(exit).isEqualTo(Json.parse("""
                {"ts": "2026-09-01T12:00:00+00:00", "repo": "acme/café", "issue": 7, "event": "agent_exit", "stage": "implementing",
                 "agent_role": "developer", "backend": "claude", "agent_spec": "claude", "session_id": "99513561-1637-420a-adad-48f0f675ffdb",
                 "review_round": 1, "retry_count": 2, "duration_s": 12.0, "exit_code": 0, "timed_out": false,
                 "input_tokens": 200, "output_tokens": 20, "cached_tokens": 0, "cache_read_tokens": 80, "cache_write_tokens": 0,
                 "models": ["claude-opus-5-6"], "turns": 2, "cost_usd": 0.001216, "cost_source": "reported",
                 "skills_triggered": ["verify"], "skills_triggered_count": 1, "skills_evidence": {"verify": "confirmed"}}"""));
        assertThat(kinds("audit")).containsExactly("agent_exit", "skill_triggered");
        var trajectory = Json.parse(lines("trajectories").get(0));
        assertThat(trajectory.path("steps").findValuesAsText("kind"))
                .containsExactly("tool_call", "tool_call", "tool_result", "assistant_message");
        assertThat(trajectory.path("steps").get(3))
                .isEqualTo(
                        Json.parse(
                                "{\"kind\": \"assistant_message\", \"name\": null, \"tool_id\": null, \"content\": \"Committed hello.txt.\", \"turn\": 2}"));
        assertThat(trajectory.path("turns").findValuesAsText("output_tokens")).containsExactly("10", "10");
        assertThat(trajectory.has("truncated")).isFalse();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(logs.resolve("trajectories.jsonl"))))
                .isEqualTo("rw-------");
    }

    @Test
    void aLongRunKeepsItsBeginningAndItsEndWithinTheBudget() {
        run(IntStream.range(0, 600)
                .mapToObj(i ->
                        "{\"type\":\"assistant\",\"message\":{\"id\":\"m%d\",\"model\":\"claude-sonnet-4-5-20250929\",\"usage\":{\"input_tokens\":123456},\"content\":[{\"type\":\"text\",\"text\":\"%d %s\"}]}}\n"
                                .formatted(i, i, "é".repeat(200)))
                .collect(joining()));

        var line = lines("trajectories").get(0);
        var record = Json.parse(line);
        var steps = record.path("steps");
        assertThat(line.length()).isBetween(170_000, 200_000);
        assertThat(record.path("truncated").asBoolean()).isTrue();
        assertThat(steps.size() + record.at("/steps_omitted/count").asInt()).isEqualTo(600);
        int after = record.at("/steps_omitted/after").asInt();
        assertThat(steps.get(after - 1).path("turn").asInt()).isEqualTo(after - 1);
        assertThat(steps.get(after).path("turn").asInt()).isEqualTo(600 - steps.size() + after);
    }

    @Test
    void aFileThatCannotBeWrittenCostsOnlyItsOwnRecord() throws IOException {
        Files.createDirectories(logs.resolve("audit.jsonl"));
        Files.writeString(logs.resolve("analytics.jsonl"), "{\"ts\": \"2020-01-01\"}\n{\"torn");

        emit(new Event.StageEnter(), new Event.Ticked());

        assertThat(kinds("analytics")).containsExactly("", "stage_enter");
    }

    @Test
    void neitherAShutdownNorALockThatCannotBeOpenedCostsARecord() throws IOException {
        Files.createDirectories(logs.resolve("analytics.jsonl.lock"));
        var file = new LogFile(Files.createFile(logs.resolve("analytics.jsonl")), LogFile.Use.ANALYTICS);

        Thread.currentThread().interrupt();
        file.append("{}");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(lines("analytics")).containsExactly("{}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " Off ", "none", "DISABLED"})
    void analyticsCanBeSwitchedOff(String off) {
        replay.env.put("ANALYTICS_LOG_PATH", off);

        emit(new Event.StageEnter());

        assertThat(Disk.list(logs)).containsExactly(logs.resolve("audit.jsonl"));
    }

    private void run(String stream) {
        var outcome = replay.run("claude", stream, "", 0);
        var cost = new Prices(replay.configuration().host(), new ArrayList<>()).of(outcome.usage());
        replay.heard.add(new Event.AgentExit(RUN, outcome.session(), 12, 0, false, outcome.usage(), cost));
        emit(replay.heard.toArray(Event[]::new));
    }

    private void emit(Event... events) {
        var sinks = new Sinks(replay.configuration(), Clock.fixed(NOW, ZoneOffset.UTC));
        Arrays.stream(events).forEach(event -> sinks.emit(ORIGIN, event));
    }

    private List<String> lines(String file) {
        return Disk.read(logs.resolve(file + ".jsonl")).orElse("").lines().toList();
    }

    private List<String> kinds(String file) {
        return lines(file).stream()
                .map(line -> Json.text(Json.parse(line), "event"))
                .toList();
    }
}
