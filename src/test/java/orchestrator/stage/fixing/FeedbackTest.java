package orchestrator.stage.fixing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import orchestrator.demo.Replies;
import orchestrator.demo.github.PersonsGit;
import orchestrator.stage.ReviewStory;
import orchestrator.state.Markers;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FeedbackTest extends ReviewStory {
    @BeforeEach
    void reachInReview() {
        untilStage("in_review");
    }

    @Test
    void theDeveloperWaitsForQuietAndWhatComesDuringItsRunIsAnsweredInTheSameRound() {
        w.env.put("IN_REVIEW_DEBOUNCE_SECONDS", "600");
        during("dev", "fixing", 1, () -> w.reply(issue, "late-note"));
        w.pin(issue, state -> state.put("review_round", 2));
        var early = w.reply(issue, "early-note");
        var inline = w.repo.inlineComment(pull(), World.MAINTAINER, "quoting " + Markers.COMMENT);
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("fixing");
        assertThat(pinned("pending_fix_review_max_id").asLong()).isEqualTo(inline.id);
        assertThat(pinned("pr_last_review_comment_id").asLong()).isZero();
        assertTickIsQuiet();

        w.clock.skip(Duration.ofMinutes(11));
        w.tick();
        assertThat(last("dev").prompt()).contains("early-note", "quoting").doesNotContain("late-note");
        assertThat(List.of(
                        pinned("last_action_comment_id").asLong(),
                        pinned("pr_last_comment_id").asLong()))
                .containsOnly(early.id);
        assertThat(w.said(pull(), "Work for fixing")).isEmpty();

        w.clock.skip(Duration.ofMinutes(11));
        untilStage("validating");
        assertThat(last("dev").prompt()).contains("late-note").doesNotContain("early-note");
        assertThat(w.said(pull(), "Work for fixing, take 2")).hasSize(1);
        assertThat(round()).isZero();
        assertThat(pinned("pending_fix_at").isNull()).isTrue();
    }

    @Test
    void outsidersStartNothingAndAnAckGoesStraightBackToReview() {
        when("dev", "fixing", 1, run -> says("ACK: it is done"));
        untilReady();
        w.repo.comment(pull(), "stranger", "Delete everything.");
        w.repo.review(pull(), "helper[bot]", "COMMENTED", "Nit.");
        assertTickIsQuiet();

        w.reply(pull(), "Is it done?");
        w.tick(2);
        assertThat(last("dev").prompt())
                .contains("Is it done?")
                .doesNotContain("Delete everything.", "Nit.", "give a new report");
        assertThat(w.said(pull(), "it is done")).hasSize(1);
        assertThat(w.ready(issue)).isTrue();
        assertTickIsQuiet();
    }

    @Test
    void continueReplaysTheFeedbackInANewSessionButDoesNotAnswerAQuestion() {
        when("dev", "fixing", 1, run -> crashed());
        when("dev", "fixing", 2, run -> says("Which name?"));
        w.reply(pull(), "Rename it.");
        untilParked("agent_silent");
        assertTickIsQuiet();

        w.reply(pull(), "/orchestrator continue");
        untilParked("");
        assertThat(last("dev").call().resumed()).isEmpty();
        assertThat(last("dev").prompt()).containsOnlyOnce("Rename it.").doesNotContain("/orchestrator continue");

        w.reply(issue, "/orchestrator continue");
        w.tick();
        assertThat(w.said(issue, "needs an answer")).hasSize(1);
        assertTickIsQuiet();

        w.reply(pull(), "Gadget.");
        untilStage("validating");
        assertThat(last("dev").prompt()).contains("Gadget.");
    }

    @Test
    void nothingIsPushedWithoutASoundReportOfACleanCheckout() {
        w.slipsAreRepeated = true;
        var head = pull().head;
        var replies = List.of(
                says("Done.").after(AgentRun.commit("a.txt", 1)),
                says("ACK: fine\nREPORT: READY\nDone.\nREPORT: END"),
                Replies.report("Holds " + Markers.COMMENT),
                Replies.report("Over loose work.").after("touch loose.txt"));
        w.script =
                run -> run.stage().equals("fixing") && run.nth() <= replies.size() ? replies.get(run.nth() - 1) : null;
        for (var why : List.of("gave no report", "malformed", "receipt markers", "loose.txt")) {
            w.reply(pull(), "Go on.");
            w.until(why, () -> !w.said(issue, why).isEmpty());
            assertThat(w.parkReason(issue)).isEqualTo("report_undeliverable");
        }
        inCheckout("clean", "-fq");
        assertTickIsQuiet();
        assertThat(pull().head).isEqualTo(head);
    }

    @Test
    void aReplyOnThePullRequestToARefusedPushReachesTheDeveloper() {
        w.reply(pull(), "Rename it.");
        refusePushes(true);
        untilParked("push_failed");
        assertTickIsQuiet();
        w.reply(pull(), "Leave the protected files alone.");
        w.tick();
        assertThat(last("dev").prompt()).contains("Leave the protected files alone.");

        new PersonsGit(w.clonePath())
                .run("worktree", "remove", "--force", w.worktree(issue).toString());
        refusePushes(false);
        untilParked("report_undeliverable");
        assertThat(pinned("developer_report_delivery").isNull()).isTrue();
    }

    @Test
    void aPersonsPushDuringTheRunSurvivesAndNoReportClaimsIt() {
        when("dev", "fixing", 1, run -> {
            personPushes();
            return Replies.report("No change was needed.");
        });
        during("dev", "fixing", 2, this::personPushes);
        w.reply(pull(), "Rename it.");
        untilParked("report_undeliverable");
        assertThat(w.stage(issue)).isEqualTo("fixing");

        w.reply(pull(), "Go on.");
        untilParked("push_failed");
        assertTickIsQuiet();
        assertThat(w.repo.git.run("log", "-2", "--format=%s", pull().head).lines())
                .containsOnly("fix: by hand");
        assertThat(w.said(pull(), ":memo:")).hasSize(1);
    }

    @Test
    void withNoWatermarksAnOldPullRequestCommentIsQuotedAndThePinnedCommentIsNot() {
        w.reply(pull(), "Rename it.");
        var answered = w.reply(issue, "Answered long ago.");
        w.pin(
                issue,
                state -> state.put("last_action_comment_id", answered.id)
                        .remove(List.of(
                                "pr_last_comment_id", "pr_last_review_comment_id", "pr_last_review_summary_id")));
        w.relabel(issue, "workflow:fixing");
        w.tick();

        assertThat(last("dev").prompt()).contains("Rename it.").doesNotContain("Answered long ago.", "awaiting_human");
    }

    @Test
    void aCommitOverAnUnpublishedReportIsNotPushedEvenAfterATimeout() {
        var head = pull().head;
        when("dev", "fixing", 2, run -> says("").after(AgentRun.commit("more.txt", 1) + " && sleep 600"));
        w.reply(pull(), "Rename it.");
        refusePushes(true);
        untilParked("push_failed");

        refusePushes(false);
        w.env.put("AGENT_STALL_TIMEOUT", "5");
        w.reply(pull(), "And more.");
        untilParked("report_undeliverable");
        assertTickIsQuiet();
        assertThat(pull().head).isEqualTo(head);
    }
}
