package orchestrator.run;

import static orchestrator.world.DevScript.CONTINUE;
import static orchestrator.world.DevScript.answer;
import static orchestrator.world.DevScript.finished;
import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.meanwhile;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.recorded;
import static orchestrator.world.DevScript.reply;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import orchestrator.config.Backend;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalRepository;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunsTest {
    private static final String AGY_STILL_RUNNING = """
            {"event":"init","conversation_id":"%s"}
            {"event":"step_update","step_update":{"step_index":1,"step_type":"tool","state":"ACTIVE","tool_name":"run_command"}}
            {"event":"result","result":{"status":"SUCCESS","response":"Waiting for the build."}}""";
    private static final String AGY_QUOTA = """
            {"event":"result","result":{"conversation_id":"%s","status":"ERROR","error":"Individual quota reached. Resets in 1h5m."}}""";
    private static final String CONVERSATION = "11111111-2222-4333-8444-555555555555";

    @AutoClose
    private final World w = new World();

    @Test
    void aSessionIsReplacedAfterItsResumesOrTwoFailuresInARow() {
        w.env.put("DEV_SESSION_MAX_RESUMES", "2");
        var silent = Reply.saying("");
        var issue = start(w, question(), question(), question(), silent, silent, question());
        w.tick();
        List.of("One.", "Two.", "Three.", CONTINUE, CONTINUE).forEach(text -> reply(w, issue, text));

        assertThat(w.runs)
                .map(run -> run.call().resumed().isPresent())
                .containsExactly(false, true, true, false, true, false);
        assertThat(w.runs.get(3).prompt()).contains("An earlier session", "Please do it.", "One.", "Three.");
        assertThat(w.state(issue).path("dev_session_id").asText())
                .isEqualTo(last(w).call().session());
        assertThat(w.state(issue).path("retry_count").asInt())
                .as("only the first start is the day's")
                .isOne();
    }

    @Test
    void aSessionThatOverflowsIsReplacedAtOnceAndKeepsWhatItCommitted() {
        var issue = start(
                w,
                question(),
                recorded("claude-context-resume", 1).after(AgentRun.commit("a.txt", 1)),
                Replies.report("Whole."));
        w.tick();
        reply(w, issue, "Green.");

        assertThat(last(w).call().resumed()).isEmpty();
        assertThat(last(w).prompt()).contains("Green.");
        assertThat(w.said(w.pull(issue), "Whole.")).hasSize(1);
        assertThat(w.state(issue).path("agent_runs_used").asInt()).isEqualTo(3);
    }

    @Test
    void aSessionOfTheOldestFormatIsResumedOnCodex() {
        var issue = w.open("Old", "workflow:implementing");
        w.pin(issue, state -> state.put("awaiting_human", true).put("codex_session_id", CONVERSATION));
        w.script = run -> question();
        reply(w, issue, "Go on.");

        assertThat(last(w).call().backend()).isEqualTo(Backend.CODEX);
        assertThat(last(w).call().resumed()).contains(CONVERSATION);
    }

    @Test
    void agyIsContinuedOnceWhenItLeavesACommandRunningAndIsNeverResumedAfterItsQuota() {
        w.env.put("DEV_AGENT", "agy --model dev");
        var early = Reply.printing(AGY_STILL_RUNNING.formatted(CONVERSATION), 0);
        var issue = start(w, early, early);
        w.tick();
        assertThat(w.runs)
                .map(run -> run.call().resumed())
                .containsExactly(Optional.empty(), Optional.of(CONVERSATION));
        assertThat(w.parkReason(issue)).isEqualTo("agent_execution_failed");
        assertThat(w.state(issue).path("retry_count").asInt()).isOne();

        answer(w, Reply.printing(AGY_QUOTA.formatted(CONVERSATION), 1), early, question());
        reply(w, issue, CONTINUE);
        assertThat(w.runs).hasSize(3);

        reply(w, issue, CONTINUE);
        assertThat(w.runs).as("a retired conversation is not continued").hasSize(4);
        assertThat(w.state(issue).hasNonNull("dev_session_id")).isFalse();

        reply(w, issue, CONTINUE);
        assertThat(w.runs.subList(3, 5))
                .allSatisfy(run -> assertThat(run.call().resumed()).isEmpty());
        assertThat(w.state(issue).path("dev_session_retirement"))
                .isEqualTo(Json.parse("{\"session_ids\":[\"%s\"],\"reason\":\"quota\",\"recovery_pending\":false}"
                        .formatted(CONVERSATION)));
    }

    @ParameterizedTest
    @CsvSource({"claude, 0.001824, $0.00", "codex, 0.00108, $0.00 (est.)"})
    void aResumedSessionsRunningTotalsAreCountedOnce(String cli, double dollars, String cost) {
        var prices = w.deployment.folder.resolve("prices.json");
        Disk.write(prices, "{\"prices\": [{\"models\": [\"dev\"], \"input\": 2, \"output\": 12, \"cache_read\": 1}]}");
        w.env.put("PRICES_FILE", prices.toString());
        w.env.put("DEV_AGENT", cli + " --model dev");
        var issue = start(w, recorded(cli + "-success", 0), recorded(cli + "-resume", 0));
        w.tick();
        reply(w, issue, "What did you add?");
        w.repo.setOpen(issue, false);
        w.tick();

        assertThat(w.state(issue).path("issue_total_cost_usd").asDouble()).isEqualTo(dollars);
        assertThat(w.said(issue, ":receipt: this issue: 2 agent runs · 450 tokens · " + cost))
                .hasSize(1);
    }

    @Test
    void aRunThatEndsWhileGitHubIsDownIsNotPaidForTwice() {
        var issue = start(w, finished());
        meanwhile(w, () -> w.fail(request -> true, Fault.REFUSED));
        w.tick();
        assertThat(w.repo.pulls()).isEmpty();

        w.heal();
        w.tick();
        assertThat(w.said(w.pull(issue), "It is built.")).hasSize(1);
        assertThat(w.runs).hasSize(1);
        assertThat(w.state(issue).path("issue_agent_runs").asInt()).isOne();
    }

    @Test
    void aPinnedCommentThatDoesNotParseIsReportedOnceAndNeverOverwritten() {
        var issue = w.open("Damaged", "workflow:implementing");
        var pinned = w.repo.comment(issue, LocalRepository.BOT, "<!--orchestrator-state {\"a\": -->");
        w.tick(2);

        assertThat(pinned.body).isEqualTo("<!--orchestrator-state {\"a\": -->");
        assertThat(w.said(issue, ":warning:")).hasSize(1);
        assertThat(w.runs).isEmpty();
    }

    @Test
    void aCommitIsNotPublishedWhenAgyTimesOutWithACommandStillRunning() {
        w.env.putAll(Map.of("DEV_AGENT", "agy --model dev", "AGENT_STALL_TIMEOUT", "5"));
        var running = AGY_STILL_RUNNING.formatted(CONVERSATION).lines().limit(2).collect(Collectors.joining("\n"));
        var issue = start(
                w, Reply.printing(running, 0).after(AgentRun.commit("a.txt", 1)).andThen("sleep 600"));
        w.tick();

        assertThat(w.parkReason(issue)).isEqualTo("agent_timeout");
        assertThat(w.repo.pulls()).isEmpty();
    }
}
