package orchestrator.stage.inreview;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.PersonsGit;
import orchestrator.stage.ReviewStory;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InReviewTest extends ReviewStory {
    @Test
    void thePingWaitsForPeoplesObjectionsAndComesOnceForEachApprovedHead() {
        untilStage("in_review");
        w.repo.review(pull(), World.MAINTAINER, "CHANGES_REQUESTED", "");
        w.tick();
        assertTickIsQuiet();
        assertThat(w.said(issue, ":bell:")).isEmpty();

        w.repo.review(pull(), World.MAINTAINER, "APPROVED", "Good.");
        long read = pinned("last_action_comment_id").asLong();
        w.dieAt(posting(":bell:"));
        untilReady();
        assertThat(w.said(issue, ":bell:")).hasSize(1);
        assertThat(w.parked(issue)).isFalse();
        assertThat(pinned("last_action_comment_id").asLong()).isEqualTo(read);

        personPushes();
        untilReady();
        assertThat(w.ran("review")).hasSize(2);
        assertThat(w.said(issue, ":bell:")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"push", "report"})
    void aChangeJustBeforeThePingStopsIt(String change) {
        untilStage("in_review");
        var changed = new AtomicBoolean();
        w.before(request -> request.path().endsWith("/check-runs"), () -> {
            if (change.equals("push")) {
                personPushes();
            } else {
                w.repo.deleteComment(w.said(pull(), ":memo:").get(0));
            }
            changed.set(true);
        });
        w.until("the ping is due", changed::get);
        assertThat(w.said(issue, ":bell:")).isEmpty();
        assertThat(w.stage(issue)).isEqualTo("validating");
    }

    @Test
    void anUnmergeablePullRequestParksOnceAndACommentBeneathTheNoticeIsStillFeedback() {
        untilStage("in_review");
        conflictWithNoCheckout();
        w.before(posting("cannot be merged"), () -> w.reply(issue, "Please hurry."));
        untilParked("unmergeable");
        assertThat(pinned("pr_last_comment_id").asLong())
                .isLessThan(w.said(issue, "cannot be merged").get(0).id);
        untilStage("fixing");
        assertThat(w.said(issue, "cannot be merged")).hasSize(1);
        assertThat(w.parked(issue)).isFalse();
    }

    @Test
    void anEditsQuestionIsAnsweredUnderValidatingAndCostsNoRound() {
        when("dev", "in_review", 1, run -> says("How round?"));
        when("dev", "validating", 1, run -> Replies.report("Round now.").after(AgentRun.commit("round.txt", 1)));
        untilReady();
        w.pin(issue, state -> state.put("review_round", 2));
        editIssue("It must be round.");
        untilStage("validating");
        assertThat(w.said(pull(), ":pencil2:")).hasSize(1);
        assertThat(w.parked(issue)).isTrue();

        w.reply(issue, "Perfectly.");
        untilReady();
        assertThat(round()).isZero();
        assertThat(w.labelHistory(issue)).doesNotContain("fixing");
        assertThat(w.said(issue, ":bell:")).hasSize(2);
    }

    @Test
    void anEditWhosePushIsRefusedGoesToValidatingStillParked() {
        untilStage("in_review");
        editIssue("It must be round.");
        refusePushes(true);
        untilParked("push_failed");
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("validating");
        assertThat(w.parkReason(issue)).isEqualTo("push_failed");

        refusePushes(false);
        untilStage("documenting");
        assertThat(round()).isZero();
        assertThat(last("review").prompt()).contains("Work for in_review");
    }

    @Test
    void aNewReportOfTheSameHeadEarnsANewReviewAndANewPing() {
        when("dev", "in_review", 1, run -> Replies.report("It was round already."));
        untilReady();
        var head = pull().head;
        editIssue("It must be round.");
        w.dieAt(request -> request.path().endsWith("/labels") && request.write());
        w.until("a second ping", () -> w.said(issue, ":bell:").size() == 2);
        assertThat(pull().head).isEqualTo(head);
        assertThat(w.ran("review")).hasSize(2);
        assertThat(w.ran("dev", "in_review")).hasSize(1);
    }

    @Test
    void closingTheIssueLeavesItsOpenPullRequestAlone() {
        untilStage("in_review");
        w.repo.setOpen(issue, false);
        untilStage("rejected");
        assertThat(pull().open).isTrue();
        assertThat(w.worktree(issue)).exists();
    }

    @Test
    void nothingHappensWhileTheReportCannotBeReadAndACommentBelowAnAnsweredReplyIsFeedback() {
        untilStage("in_review");
        w.fail(request -> request.path().endsWith("/issues/2/comments"), Fault.REFUSED);
        assertTickIsQuiet();

        w.heal();
        var early = w.reply(pull(), "Rename it.");
        var answered = w.reply(issue, "/orchestrator continue");
        w.pin(issue, state -> state.put("last_action_comment_id", answered.id));
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("fixing");
        assertThat(pinned("pending_fix_issue_max_id").asLong()).isEqualTo(early.id);
    }

    @Test
    void aReportSettledElsewhereJustBeforeTheUnmergeableParkIsKeptAndNothingParks() {
        untilStage("in_review");
        conflictWithNoCheckout();
        // GitHub knows of the conflict only at the second look.
        w.tick();
        w.before(
                request -> request.path().endsWith("/pulls/2"),
                () -> w.pin(issue, state -> state.put("developer_report_owed", true)));
        w.tick();

        assertThat(w.stage(issue)).isEqualTo("validating");
        assertThat(w.said(issue, "cannot be merged")).isEmpty();
    }

    /** With no checkout here, nothing rebases it. */
    private void conflictWithNoCheckout() {
        new PersonsGit(w.clonePath())
                .run("worktree", "remove", "--force", w.worktree(issue).toString());
        w.repo.commit("main", Map.of("work/issue-1.txt", "theirs\n"), "feat: the same file");
    }
}
