package orchestrator.run;

import static orchestrator.world.DevScript.*;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.analytics.DailySpend;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.event.Event;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CutShortTest {
    private static final String SESSION = "11111111-2222-4333-8444-555555555555";
    private static final String WORKING = """
            {"type":"system","subtype":"init","session_id":"%1$s"}
            {"type":"assistant","session_id":"%1$s","message":{"id":"m1","model":"claude-unheard-of","content":[],"usage":{"input_tokens":1000000,"output_tokens":0}}}""".formatted(SESSION);

    @AutoClose
    private final World w = new World();

    private static Reply limitUntil(Instant reset) {
        return Reply.printing("""
                {"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}
                {"type":"result","subtype":"success","is_error":true,"result":"You've hit your session limit"}""".formatted(reset.getEpochSecond()), 1);
    }

    private static Reply killed() {
        return Reply.printing(WORKING, 0).andThen("kill -KILL $$");
    }

    private long mentions() {
        return w.repo.issues().stream()
                .mapToLong(issue -> w.said(issue, "@maintainer").size())
                .sum();
    }

    @Test
    void aUsageLimitIsMetOnceForAllIssuesAndOtherClisGoOn() {
        w.env.put("DECOMPOSE_AGENT", "codex -m plan");
        var first = start(w, limitUntil(w.clock.instant().plus(Duration.ofHours(3))));
        var second = w.open("Another");
        var question = w.open("How?", "question");
        w.tick(2);
        assertThat(w.ran("dev")).hasSize(1);
        assertThat(w.said(question, "It works by polling")).hasSize(1);
        assertThat(List.of(first, second)).allSatisfy(issue -> {
            assertThat(w.said(issue, "@maintainer")).isEmpty();
            assertThat(w.pinned(issue).get(0).body).contains("Waits for claude's usage limit to reset at");
        });
        assertThat(w.state(first).path("agent_runs_used").asInt()
                        + w.state(second).path("agent_runs_used").asInt())
                .isOne();

        w.clock.skip(Duration.ofHours(3));
        w.tick();
        assertThat(w.repo.pulls()).hasSize(2);
    }

    @Test
    void aLimitWithNoTimeIsProbedLessAndLessOftenForFreeAndToldOnce() {
        var issue = start(w);
        w.script = run -> limitUntil(Instant.EPOCH);
        w.tick();
        var runs = Stream.of(6, 6, 6, 21, 41).map(minutes -> {
            w.clock.skip(Duration.ofMinutes(minutes));

            w.tick();
            return w.runs.size();
        });
        assertThat(runs).containsExactly(2, 2, 3, 4, 5);
        assertThat(mentions()).isOne();
        assertThat(w.state(issue).path("agent_runs_used").asInt()).isOne();
    }

    @Test
    void aSignedOutCliIsToldOnceAndEachContinueBuysOneTry() {
        var issue = start(w, recorded("claude-auth", 1), recorded("claude-auth", 1), question());
        w.tick();
        w.open("Another");
        reply(w, issue, CONTINUE);
        w.tick();
        assertThat(w.runs).hasSize(2);
        assertThat(w.said(issue, "/login")).hasSize(1);
        assertThat(mentions()).isOne();

        reply(w, issue, CONTINUE);
        w.tick();
        assertThat(w.said(issue, "Blue or green?")).hasSize(1);
        assertThat(w.said(issue, "needs an answer")).as("the command is spent").isEmpty();
        assertThat(w.repo.pulls()).as("the other issue goes on too").hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"question", "discussion", "workflow:decomposing"})
    void anOutageIsRetriedInEveryRole(String label) {
        w.script = run -> run.nth() == 1 ? recorded("claude-overloaded", 1) : null;
        var issue = w.open("Anything", label);
        w.tick();
        assertThat(mentions()).isZero();
        w.tick();
        assertThat(w.ran("plan")).hasSize(2);
        assertThat(last(w).prompt()).contains("provider was failing", "Anything");
        assertThat(w.said(issue, "Overloaded")).isEmpty();
    }

    @Test
    void anOutageThatLastsIsToldOnceAndUsesUpNoRuns() {
        var issue = start(w);
        w.script = run -> recorded("claude-overloaded", 1);
        w.tick(6);
        assertThat(w.runs).hasSize(6);
        assertThat(mentions()).isOne();
        assertThat(w.parked(issue)).isFalse();
        assertThat(w.state(issue).path("agent_runs_used").asInt()).isOne();
    }

    @Test
    void aThirdKillParksAndNamesTheSignal() {
        var issue = start(w, killed(), killed(), killed());
        w.tick(4);
        assertThat(w.runs).hasSize(3);
        assertThat(w.said(issue, "SIGKILL")).hasSize(1);
        assertThat(w.state(issue).path("issue_agent_runs").asInt()).isEqualTo(3);

        reply(w, issue, CONTINUE);
        assertThat(last(w).call().resumed()).contains(SESSION);
        assertThat(w.stage(issue)).isEqualTo("validating");
    }

    @Test
    void aKilledRunCountsTowardsTheCapAndItsGuessedPriceIsMarked() {
        w.env.put("MAX_COST_PER_ISSUE_USD", "0.01");
        var issue = start(w, killed(), killed());
        w.tick(2);
        assertThat(w.runs).hasSize(1);
        assertThat(w.said(issue, ":moneybag:")).singleElement().matches(notice -> notice.body.contains("a guess"));
        assertThat(new DailySpend(w.wiring().configuration(), w.clock).today().guessedUsd())
                .isPositive();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRunThatOurEndCutShortIsCountedAndResumed(boolean crash) throws Exception {
        var issue = start(
                w,
                Reply.printing(
                                WORKING + "\n" + WORKING.replace("[]", "[{\"type\":\"text\",\"text\":\"Building.\"}]"),
                                0)
                        .after(AgentRun.commit("half.txt", 1))
                        .andThen("sleep 600"),
                Replies.report("Whole."));
        w.poll();
        var spool = w.wiring().configuration().stateDir().resolve("spool");
        w.await("at work", () -> !w.emitted(Event.AgentActivity.class).isEmpty());
        var running = Disk.list(spool).get(0).resolve(issue.number + ".running.json");
        var soFar = Disk.read(running).orElseThrow();
        w.stop();
        if (crash) {
            // A daemon that is killed leaves only what it had noted during the run.
            Disk.delete(running.resolveSibling(issue.number + ".run.json"));
            Disk.write(running, soFar);
            w.events.clear();
        }

        w.tick();
        assertThat(last(w).call().resumed()).contains(SESSION);
        assertThat(last(w).prompt()).contains("cut short", "Please do it.");
        assertThat(w.files(w.pull(issue).head)).contains("half.txt");
        assertThat(w.emitted(Event.AgentExit.class)).hasSize(2);
        assertThat(w.state(issue).path("issue_total_tokens").asLong()).isGreaterThan(1_000_000);
    }

    @Test
    void aRunThatEndsOnAPausedIssueIsStillCounted() {
        var issue = start(w, question(), question());
        meanwhile(w, () -> w.repo.addLabel(issue, "paused", World.MAINTAINER));
        w.tick();
        w.repo.removeLabel(issue, "paused");
        w.tick();
        assertThat(w.state(issue).path("issue_agent_runs").asInt()).isEqualTo(2);
    }

    @TestFactory
    Stream<DynamicTest> survivesAFaultAtAnyWrite() {
        return CrashSweep.of("limit, outage and kill", world -> {
            var issue = start(
                    world,
                    limitUntil(world.clock.instant().plus(Duration.ofMinutes(10)))
                            .after(AgentRun.commit("half.txt", 1)),
                    recorded("claude-overloaded", 1),
                    killed(),
                    Replies.report("Whole."));
            world.until("the limit is met", () -> !world.runs.isEmpty());
            world.clock.skip(Duration.ofMinutes(10));
            world.until("the ping", () -> world.ready(issue));
            assertThat(world.files(world.pull(issue).head)).contains("half.txt");
            assertThat(world.said(issue, "@maintainer")).hasSize(1);
        });
    }
}
