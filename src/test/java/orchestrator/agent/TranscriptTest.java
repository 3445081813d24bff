package orchestrator.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TranscriptTest {
    @TempDir
    Path folder;

    @Test
    void codexsItemsBecomeCallsAndResultsInTheOrderInWhichTheyBegan() {
        var transcript = new Replay(folder).transcript("codex", """
                {"type":"item.started","item":{"id":"1","type":"todo_list","items":["a"]}}
                {"type":"item.completed","item":{"id":"2","type":"reasoning","text":"private"}}
                {"type":"item.started","item":{"id":"3","type":"mcp_tool_call","server":"docs","tool":"find","arguments":{"q":1},"result":null}}
                {"type":"item.completed","item":{"id":"3","error":{"message":"no"}}}
                {"type":"item.completed","item":{"id":"4","type":"web_search","query":"java","action":{"type":"search"}}}
                {"type":"item.completed","item":{"id":"5","type":"file_change","changes":["x"],"status":"failed"}}
                {"type":"item.started","item":{"id":"6","type":"command_execution","command":"make","aggregated_output":""}}
                {"type":"item.completed","item":{"id":"7","type":"novel","status":"odd"}}
                {"type":"item.completed","item":{"id":"8","type":"agent_message","text":""}}
                {"type":"item.completed","item":{"id":"1","type":"todo_list","items":["b"]}}
                {"type":"item.completed","item":{"type":"agent_message","text":"Done"}}
                """);

        assertThat(transcript.steps().stream().map(step -> step.kind() + " " + step.name() + " " + step.content()))
                .containsExactly(
                        "TOOL_CALL todo_list [\"a\"]",
                        "TOOL_RESULT null [\"b\"]",
                        "TOOL_CALL docs.find {\"q\": 1}",
                        "TOOL_RESULT null {\"message\": \"no\"}",
                        "TOOL_CALL web_search java",
                        "TOOL_RESULT null {\"type\": \"search\"}",
                        "TOOL_CALL file_change [\"x\"]",
                        "TOOL_RESULT null failed",
                        "TOOL_CALL command_execution make",
                        "UNSUPPORTED_ITEM novel odd",
                        "ASSISTANT_MESSAGE null Done");
        assertThat(transcript.itemCounts())
                .isEqualTo(Map.of("identified", 8, "stored", 5, "unsupported", 1, "excluded", 1, "empty", 1));
        assertThat(transcript.output()).isEqualTo("Done");
        assertThat(transcript.truncated()).isFalse();
    }

    @Test
    void secretsGoBeforeAnythingIsEscapedOrCut() {
        var replay = new Replay(folder);
        replay.env.put("DB_PASSWORD", "pa\"ss-wörd-1");
        replay.prompt = "a".repeat(1995) + "pa\"ss-wörd-1" + "😀".repeat(3000);

        var transcript = replay.transcript("claude", """
                {"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":"Bash","input":{"env":["pa\\"ss-wörd-1"]}}]}}
                """);

        assertThat(transcript.steps().get(0).content()).isEqualTo("{\"env\": [\"***\"]}");
        assertThat(transcript.prompt())
                .isEqualTo("a".repeat(1995) + "***😀😀\n...[998 chars elided]...\n" + "😀".repeat(2000));
    }

    @Test
    void codexLoadsASkillOnlyByReadingIt() {
        Stream.of(".agents/skills/a", ".codex/skills/a", ".codex/skills/mine", ".codex/skills/.system/built-in")
                .forEach(skill -> Disk.write(folder.resolve(skill + "/SKILL.md"), ""));
        var stream = new StringBuilder();
        for (var command : List.of(
                "/bin/bash -lc 'X=1 sed -n 1,9p .agents/skills/a/SKILL.md && git add skills/b/SKILL.md'",
                "cat \"skills/a/SKILL.md\" >skills/c/SKILL.md; sed -i s/x/y/ skills/d/SKILL.md",
                "echo 'x; cat skills/e/SKILL.md")) {
            var item = Json.object()
                    .put("id", "" + stream.length())
                    .put("type", "command_execution")
                    .put("command", command);
            Stream.of("item.started", "item.completed")
                    .forEach(type -> stream.append(Json.object()
                                    .put("type", type)
                                    .set("item", item)
                                    .toString())
                            .append('\n'));
        }

        var skills = new Replay(folder).transcript("codex", stream.toString()).skills();

        assertThat(skills.loads()).isEqualTo(Map.of("a", 2));
        assertThat(skills.mentions()).isEqualTo(Map.of("b", 1, "c", 1, "d", 1, "e", 1));
        assertThat(skills.levels()).isEqualTo(Map.of("a", "project", "mine", "user", "built-in", "harness"));
    }
}
