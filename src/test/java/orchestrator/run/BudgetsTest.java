package orchestrator.run;

import static orchestrator.world.DevScript.CONTINUE;
import static orchestrator.world.DevScript.answer;
import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.reply;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.AgentSpec;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.event.Event;
import orchestrator.event.Role;
import orchestrator.state.Label;
import orchestrator.text.Json;
import orchestrator.text.Text;
import orchestrator.world.CrashSweep;
import orchestrator.world.Vectors;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class BudgetsTest {
    @Test
    void theDailyCapTakesOnlyAContinueWhichBuysOneNewSession() {
        try (var w = new World()) {
            w.env.put("MAX_RETRIES_PER_DAY", "1");
            var issue = start(w, question(), question());
            w.tick();
            assertThat(w.emitted(Event.AgentSpawn.class).get(0).run().retryCount())
                    .isOne();
            w.pin(issue, state -> state.put("awaiting_human", false));
            w.reply(issue, CONTINUE);
            w.tick();
            assertThat(w.parkReason(issue)).isEqualTo("retry_cap");
            assertThat(w.state(issue).path("retry_cap_stage").asText()).isEqualTo("implementing");

            w.clock.skip(Duration.ofHours(25));
            w.repo.edit(issue, issue.title, "Make it round.");
            w.repo.comment(issue, "stranger", CONTINUE);
            reply(w, issue, "Go on then, /orchestrator continue and use tabs");
            assertThat(w.runs).hasSize(1);
            assertThat(w.said(issue, "on a line of its own")).hasSize(1);

            reply(w, issue, "Spaces after all.\r\n/orchestrator continue\r\n");
            assertThat(w.runs).hasSize(2);
            assertThat(last(w).call().resumed()).isEmpty();
            assertThat(last(w).prompt()).contains("Make it round.", "Spaces after all.");
            assertThat(w.state(issue).path("retry_cap_continued").asInt(-1)).isZero();
            assertThat(w.emitted(Event.RetryCap.class))
                    .map(Event.RetryCap::phase)
                    .containsExactly(Event.Phase.DELIVERED, Event.Phase.STANDING, Event.Phase.CONTINUED);
        }
    }

    @Test
    void aNoticeThatTheOriginalStillOwedIsSaidOnceAndWhatCameBeforeItBuysNothing() {
        try (var w = new World()) {
            var issue = w.open("Capped", "workflow:implementing");
            w.pin(
                    issue,
                    state -> state.put("awaiting_human", true)
                            .put("park_reason", "retry_cap")
                            .put("retry_cap_notice", "@maintainer out of retries"));
            w.reply(issue, CONTINUE);
            w.tick(2);

            assertThat(w.said(issue, "out of retries")).hasSize(1);

            w.pin(
                    issue,
                    state -> state.put("retry_cap_notice", "@maintainer out of retries")
                            .put("last_action_comment_id", 0));
            w.tick();
            assertThat(w.said(issue, "out of retries")).hasSize(1);
            assertThat(w.emitted(Event.RetryCap.class))
                    .map(Event.RetryCap::phase)
                    .containsOnlyOnce(Event.Phase.DELIVERED, Event.Phase.RECONCILED);
            assertThat(w.runs).isEmpty();
        }
    }

    @Test
    void aContinueAtTheRunLimitIsToldOnceWhatRaisesIt() {
        try (var w = new World()) {
            w.env.put("MAX_AGENT_RUNS_PER_ISSUE", "1");
            var issue = start(w, Reply.saying(""), question());
            w.until("silent", () -> !w.said(issue, "without a word").isEmpty());
            w.reply(issue, CONTINUE);
            w.until("out of runs", () -> !w.said(issue, "add-agent-runs N").isEmpty());
            w.tick();
            assertThat(w.said(issue, "does not raise")).isEmpty();

            w.reply(issue, CONTINUE);
            w.tick();
            w.tick();
            assertThat(w.said(issue, "does not raise")).hasSize(1);
            assertThat(w.runs).hasSize(1);
        }
    }

    @TestFactory
    Stream<DynamicTest> aContinueThatTheRunLimitRefusedIsHonouredAfterTheGrant() {
        return CrashSweep.of("run limit", w -> {
            w.env.put("MAX_AGENT_RUNS_PER_ISSUE", "1");
            var issue = start(w, Reply.saying(""), question());
            w.until("silent", () -> !w.said(issue, "without a word").isEmpty());
            w.reply(issue, CONTINUE);
            w.until("out of runs", () -> !w.said(issue, "add-agent-runs N").isEmpty());
            w.repo.comment(issue, "stranger", "/orchestrator add-agent-runs 5");
            w.reply(issue, "/orchestrator add-agent-runs 51");
            w.until("refused", () -> !w.said(issue, "add-agent-runs-refused").isEmpty());
            w.reply(issue, "/orchestrator add-agent-runs 02");
            w.until("asked", () -> !w.said(issue, "Blue or green?").isEmpty());

            assertThat(w.said(issue, "add-agent-runs-granted")).hasSize(1);
            assertThat(w.state(issue).path("agent_run_allowance").asInt()).isEqualTo(3);
            assertThat(w.state(issue).path("agent_runs_used").asInt()).isEqualTo(2);
            assertThat(last(w).prompt()).doesNotContain("/orchestrator");
        });
    }

    @Test
    void reviewRoundsThatTheRunLimitRefusedAreHonouredAfterTheGrantAndAMergeEndsTheHold() {
        try (var w = new World()) {
            w.env.putAll(Map.of("MAX_AGENT_RUNS_PER_ISSUE", "1", "MAX_REVIEW_ROUNDS", "1"));
            var issue = start(w);
            w.tick();
            w.pin(issue, state -> state.put("review_round", 1));
            w.tick();
            reply(w, issue, "/orchestrator add-review-rounds 1");
            assertThat(w.parkReason(issue)).isEqualTo("agent_run_limit");

            reply(w, issue, "/orchestrator add-agent-runs 1");
            assertThat(w.ran("review")).hasSize(1);
            w.until("out of runs again", () -> w.parkReason(issue).equals("agent_run_limit"));
            assertThat(w.emitted(Event.AgentRunBudget.class))
                    .map(event -> Text.lower(event.phase().name()) + " " + event.used() + "/" + event.allowance())
                    .containsExactly(
                            "reserved 1/1",
                            "started 1/1",
                            "exhausted 1/1",
                            "extended 1/2",
                            "reserved 2/2",
                            "started 2/2",
                            "exhausted 2/2");

            w.repo.merge(w.pull(issue));
            w.tick();
            assertThat(w.stage(issue)).isEqualTo("done");
        }
    }

    @Test
    void aChargeThatAnotherLaunchHeldIsNotReused() {
        try (var w = new World()) {
            answer(w, question());
            var issue = w.open("Charged", "workflow:implementing");
            w.pin(
                    issue,
                    state -> state.put("agent_runs_used", 1)
                            .put("agent_run_reservation", "reserved")
                            .put("agent_run_fingerprint", "0".repeat(64)));
            w.tick();

            assertThat(w.state(issue).path("agent_runs_used").asInt()).isEqualTo(2);
            assertThat(w.state(issue).has("agent_run_reservation")).isFalse();
        }
    }

    @Test
    void anIssueThatHasCostItsCapWaitsForMoreBudget() {
        try (var w = new World()) {
            w.env.put("MAX_COST_PER_ISSUE_USD", "0.05");
            var issue = start(w, question(), question());
            w.tick();
            reply(w, issue, "Green.");
            assertThat(w.said(issue, "has cost $0.05")).hasSize(1);

            reply(w, issue, "/orchestrator add-budget lots");
            assertThat(w.said(issue, "takes an amount of dollars")).hasSize(1);
            assertThat(w.runs).hasSize(1);

            reply(w, issue, "/orchestrator add-budget $2.50");
            assertThat(w.said(issue, "may now cost $2.55")).hasSize(1);
            assertThat(last(w).prompt()).contains("Green.").doesNotContain("add-budget");
            assertThat(w.said(issue, ":pencil2:")).isEmpty();
        }
    }

    @Test
    void theDaysCapHoldsEveryIssueOverRestartsUntilTomorrow() {
        try (var w = new World()) {
            w.env.put("MAX_COST_PER_DAY_USD", "0.05");
            // Far from midnight, whenever the test runs.
            w.clock.skip(
                    Duration.ofHours(25).minusSeconds(LocalTime.now(w.clock).toSecondOfDay()));
            start(w, question(), question());
            w.tick();
            var second = w.open("Another");
            w.tick();
            assertThat(w.runs).hasSize(1);
            assertThat(w.parked(second)).isFalse();

            w.clock.skip(Duration.ofHours(24));
            w.tick();
            assertThat(w.runs).hasSize(2);
        }
    }

    @TestFactory
    Stream<DynamicTest> aLaunchHasTheFingerprintOfTheStoredFormat() {
        return Vectors.each(
                "agent_run_fingerprint",
                (input, expected) -> assertThat(Ledger.fingerprint(
                                Role.valueOf(Json.text(input, "role").toUpperCase(Locale.ROOT)),
                                Label.valueOf(Json.text(input, "stage").toUpperCase(Locale.ROOT)),
                                AgentSpec.parse(Json.text(input, "spec")),
                                Optional.ofNullable(
                                        input.get("resume_session_id").textValue()),
                                Optional.of(input.get("review_round"))
                                        .filter(JsonNode::isInt)
                                        .map(JsonNode::asInt),
                                Optional.of(input.get("retry_count"))
                                        .filter(JsonNode::isInt)
                                        .map(JsonNode::asInt)))
                        .isEqualTo(Json.text(expected, "fingerprint")));
    }
}
