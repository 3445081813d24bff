package orchestrator.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import orchestrator.agent.Causes;
import orchestrator.agent.Replay;
import orchestrator.analytics.Sinks;
import orchestrator.config.AgentSpec;
import orchestrator.event.Cost;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.Role;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.junit.jupiter.api.Test;

/** From what the CLIs print to a run's page. */
class RunsInBrowserTest extends InBrowser {
    private static final String FAILURES = """
    claude-auth           | 1   | not signed in              | API key
    claude-context        | 1   | too long for the model     | too long
    claude-overloaded     | 1   | provider was overloaded    | 529
    claude-rate-limit     | 1   | provider was overloaded    | 429
    claude-resume-unknown | 1   | session was unknown        | No conversation found
    claude-server-error   | 1   | provider was overloaded    | 500
    claude-sigterm        | 143 | killed from outside        | SIGTERM
    claude-usage-limit    | 1   | usage limit was reached    | limit
    codex-auth            | 1   | not signed in              | 401
    codex-context         | 1   | too long for the model     | context window
    codex-overloaded      | 1   | provider was overloaded    | The CLI said
    codex-resume-unknown  | 1   | session was unknown        | no rollout found
    codex-sigterm         | 1   | killed from outside        | SIGTERM
    codex-usage-limit     | 1   | usage limit was reached    | usage limit
    """;

    @Test
    void eachRecordedFailureShowsItsCauseAtDefaultSettings() {
        var replay = new Replay(folder);
        replay.env.put("SOME_TOKEN", "hunter2hunter2");
        var failures = FAILURES.lines().map(line -> line.split(" *\\| *")).toList();
        for (int i = 0; i < failures.size(); i++) {
            var name = failures.get(i)[0];
            record(
                    replay,
                    i + 1,
                    name.replaceFirst("-.*", ""),
                    Replay.recording(name + ".jsonl"),
                    Replay.recording(name + ".stderr") + "\033[1mlast words\033[0m hunter2hunter2",
                    Integer.parseInt(failures.get(i)[1]));
        }
        open(serve(replay, null), "/issue?repo=acme/web&issue=1");
        browser.click("//a[.='Open the run']");
        assertThat(card("Why it failed")).contains("run claude and /login", "Exit status 1.", "last words ***");
        assertFitsAPhone();
        for (int i = 0; i < failures.size(); i++) {
            var failure = failures.get(i);
            assertThat(strings("""
    const page = async (url) => new DOMParser().parseFromString(await (await fetch(url)).text(), 'text/html');
    const issue = await page('/issue?repo=acme/web&issue=%d');
    const run = await page(issue.querySelector('.failure + a').getAttribute('href'));
    return [issue, run].map(it => it.querySelector('.failure').textContent);""".formatted(i + 1)))
                    .allSatisfy(shown -> assertThat(shown)
                            .as(failure[0])
                            .contains(failure[2], failure[3], "Exit status " + failure[1], "last words ***"));
        }
        assertThat(Disk.read(folder.resolve("logs/analytics.jsonl")).orElseThrow())
                .doesNotContain("last words");
    }

    @Test
    void aSearchLooksOnlyAtWhatWasSaidQuotesTheMatchAndOpensTheRunThere() {
        var replay = new Replay(folder);
        replay.env.put("TRAJECTORY_LOG_PATH", folder + "/trajectories.jsonl");
        record(
                replay,
                1,
                "claude",
                """
    {"type":"system","subtype":"init","skills":["write-migration"]}
    {"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}
    {"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"cd \\"Café noir\\"\\nmake"}}]}}
    {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"%s\\u001b[31mFAIL\\u001b[0m to link"}]}]}}
    {"type":"assistant","message":{"content":[{"type":"tool_use","id":"b","name":"Write","input":{"content":"%s\\ncrème"}}]}}
    {"type":"result","is_error":false,"result":"Done."}
    """.formatted("Thinking.\\n".repeat(80), "ok\\n".repeat(30), "x ".repeat(3000)),
                "",
                0);
        var url = serve(replay, null);
        for (var absent : List.of("migration", "developer", "31m", "command")) {
            open(url, "/trajectories?q=" + absent);
            assertThat(browser.text("//main")).as(absent).contains("No run matches");
        }
        for (var words : List.of("Café noir", "crème", "FAIL to link")) {
            open(url, "/trajectories");
            browser.type("//input[@name='q']", Text.lower(words) + ENTER);
            assertThat(browser.text("//*[@class='quote']/mark")).isEqualTo(words);
            browser.click("//*[@class='gist']/a");
            assertThat(browser.text("//*[@aria-label='Steps']//details[@open]//mark[@id='match']"))
                    .isEqualTo(words);
            assertThat(browser.script("return document.getElementById('match').getBoundingClientRect().top")
                            .asInt())
                    .isBetween(0, 800);
        }
        assertThat(card("Steps"))
                .contains("command: cd \"Café noir\"\nmake", "ok\nFAIL to link")
                .doesNotContain("\\", "31m");
        assertFitsAPhone();
    }

    private static void record(Replay replay, int issue, String backend, String output, String errors, int exit) {
        replay.heard.clear();
        var outcome = replay.run(backend, output, errors, exit);
        Causes.of(outcome, AgentSpec.parse(backend)).ifPresent(replay.heard::add);
        replay.heard.add(new Event.AgentExit(
                new Event.AgentRun(Role.DEVELOPER, backend, backend, null, 0, 0),
                outcome.session(),
                outcome.seconds(),
                outcome.exit(),
                false,
                outcome.usage(),
                new Cost(null, Cost.Source.NO_USAGE)));
        var sinks = Sinks.withoutBoard(replay.configuration(), SmallHistory.CLOCK);
        replay.heard.forEach(event -> sinks.emit(new Events.Origin("acme/web", issue, "implementing"), event));
    }
}
