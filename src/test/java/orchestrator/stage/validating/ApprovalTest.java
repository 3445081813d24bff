package orchestrator.stage.validating;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Exchange;
import orchestrator.stage.ReviewStory;
import orchestrator.world.AgentRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApprovalTest extends ReviewStory {
    private void reviewerDeclares(int nth, String steps) {
        when(
                "review",
                "validating",
                nth,
                run -> says("Fine.\nVERIFICATION: RUN " + pull().head + "\n" + steps
                        + "\nVERIFICATION: END\nVERDICT: APPROVED"));
    }

    private static boolean isPush(Exchange request) {
        return request.path().endsWith("/git-receive-pack");
    }

    private String log() {
        return w.repo.git.run("log", "--format=%s", "main.." + pull().head);
    }

    @Test
    void anApprovalCountsOnlyOnPassingEvidenceOfEveryVerifyCommand() {
        w.slipsAreRepeated = true;
        w.env.put("VERIFY_COMMANDS", "echo gate ran");
        when(
                "review",
                "validating",
                1,
                run -> says("VERIFICATION: REUSED sha256:" + "0".repeat(64) + "\nVERDICT: APPROVED"));
        reviewerDeclares(2, "COMMAND: echo gate ran\nEXIT: 0\nCOMMAND: lint\nEXIT: 1");
        reviewerDeclares(3, "COMMAND: echo  gate ran\nEXIT: 0");
        reviewerDeclares(4, "COMMAND: echo gate ran\nEXIT: 0");
        untilStage("validating");
        for (var why : List.of("older evidence", "a check that it ran failed", "exactly as listed")) {
            w.tick();
            assertThat(w.parkReason(issue)).isEqualTo("reviewer_unverified");
            assertThat(w.said(issue, why)).hasSize(1);
            w.reply(issue, "/orchestrator continue");
        }
        assertThat(w.said(pull(), ":white_check_mark:")).isEmpty();
        w.tick();

        assertThat(w.stage(issue)).isEqualTo("documenting");
        assertThat(w.ran("review").get(2).prompt()).contains("did not pass", "`lint` -- exit 1", "    echo gate ran");
        var evidence = pinned("verification_evidence_current");
        assertThat(evidence.path("source").asText()).isEqualTo("reviewer-reported");
        assertThat(evidence.path("sha").asText()).as("it holds for the squash").isNotEqualTo(pull().head);
        assertThat(pinned("review_approved_evidence").path("receipt")).isEqualTo(evidence.path("receipt"));
        assertThat(pinned("verification_evidence_history")).hasSize(2);
        assertThat(pinned("pr_last_review_comment_id").asInt(-1)).isZero();
        assertThat(w.said(pull(), ":package:")).isEmpty();
    }

    @Test
    void aReviewerMayReuseTheEvidenceOfItsOwnSubject() {
        w.slipsAreRepeated = true;
        w.env.put("SQUASH_ON_APPROVAL", "off");
        when("review", "validating", 1, run -> run.behave().after("touch junk.txt"));
        when(
                "review",
                "validating",
                2,
                run -> says(run.prompt()
                                .lines()
                                .filter(line -> line.startsWith("VERIFICATION: REUSED"))
                                .findFirst()
                                .orElse("")
                        + "\nVERDICT: APPROVED"));
        untilParked("verify_dirty");
        inCheckout("clean", "-fq");
        w.reply(issue, "/orchestrator continue");
        untilStage("documenting");

        assertThat(w.ran("review")).hasSize(2);
        assertThat(w.said(pull(), ":microscope:")).hasSize(1);
    }

    @Test
    void aSquashWithNoSubjectToKeepTakesTheIssuesTitleUnderTheRepositorysOwnPrefix() {
        w.repo.commit("main", Map.of("a.txt", "a"), "event: one");
        w.repo.commit("main", Map.of("b.txt", "b"), "event: two");
        w.repo.edit(issue, "Add the widget (#1)", issue.body);
        when(
                "dev",
                "implementing",
                1,
                run -> Replies.report("Done.")
                        .after(Replies.commit("c.txt", "c", "WIP")
                                + " && git commit -q --allow-empty --allow-empty-message -m ''"));
        untilStage("validating");
        var reviewed = pull().head;
        refusePushes(true);
        untilParked("squash_failed");
        assertThat(w.said(issue, "safe in the worktree")).hasSize(1);
        assertTickIsQuiet();
        assertThat(pull().head).isEqualTo(reviewed);

        refusePushes(false);
        untilStage("documenting");
        assertThat(log()).isEqualTo("event: Add the widget (#2)");
        assertThat(w.files(pull().head)).isEqualTo(w.files(reviewed));
        assertThat(w.said(pull(), ":package: squashed 2 commits to 1")).hasSize(1);
        assertThat(w.said(pull(), ":white_check_mark: codex review approved.")).hasSize(1);
        assertThat(w.parked(issue)).isFalse();
        assertThat(w.ran("review")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SQUASH_ON_APPROVAL", "PR_REF_IN_SUBJECT"})
    void aSingleCommitIsLeftAloneWithout(String setting) {
        w.env.put(setting, "off");
        untilStage("documenting");
        assertThat(log()).isEqualTo("feat: add the work");
        assertThat(w.said(pull(), ":microscope:")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        ":white_check_mark:, push",
        ":white_check_mark:, report",
        ":white_check_mark:, artifact",
        "squash, edit",
        "squash, artifact"
    })
    void whatChangesOnTheWayFromTheApprovalKeepsTheIssueFromDocumenting(String moment, String change) {
        untilStage("validating");
        var reviewed = pull().head;
        w.before(moment.equals("squash") ? ApprovalTest::isPush : posting(moment), () -> {
            switch (change) {
                case "push" -> personPushes();
                case "edit" -> editIssue("It must be round.");
                case "report" -> w.repo.editComment(w.said(pull(), ":memo:").get(0), "Trust me.");
                default -> w.repo.deleteComment(w.said(pull(), ":microscope:").get(0));
            }
        });
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("validating");
        assertThat(pinned("review_approved_subject").isNull()).isTrue();
        assertThat(w.repo.git.run("rev-list", pull().head).contains(reviewed))
                .isEqualTo(moment.equals(":white_check_mark:"));
    }

    @Test
    void newVerifyCommandsBeforeTheMoveCallForANewReview() {
        untilStage("validating");
        w.dieAt(ApprovalTest::isPush);
        w.tick();
        w.env.put("VERIFY_COMMANDS", "true");
        untilStage("documenting");
        assertThat(w.ran("review")).hasSize(2);
        assertThat(w.ran("dev", "validating"))
                .as("the report of a patch holds for its squash")
                .isEmpty();
    }

    @Test
    void aReviewerThatCommitsOrLeavesFilesBehindApprovesNothing() {
        w.slipsAreRepeated = true;
        when("review", "validating", 1, run -> run.behave().after(AgentRun.commit("mine.txt", 1)));
        when("review", "validating", 2, run -> run.behave().after("touch junk.txt"));
        untilParked("reviewer_unverified");
        w.reply(issue, "/orchestrator continue");
        untilParked("verify_dirty");
        assertThat(w.files(pull().head)).doesNotContain("mine.txt");
        assertThat(w.said(pull(), ":white_check_mark:")).isEmpty();
    }

    @Test
    void aPinnedCommentThatFillsUpUnderTheSquashCostsNoSecondReview() {
        untilStage("validating");
        w.before(
                ApprovalTest::isPush,
                () -> w.pin(
                        issue,
                        state -> state.put(
                                "ballast",
                                "x".repeat(65_500 - w.pinned(issue).get(0).body.length()))));
        untilReady();
        assertThat(pinned("ballast").asText()).isNotEmpty();
        assertThat(w.said(pull(), ":microscope:")).hasSize(1);
        assertThat(w.ran("review")).hasSize(1);
    }
}
