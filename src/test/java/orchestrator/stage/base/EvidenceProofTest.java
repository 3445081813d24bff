package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import orchestrator.review.ReportState;
import orchestrator.review.Subject;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvidenceProofTest {
    private static final String ARTIFACT = ":microscope: Checks on ";

    @AutoClose
    private final OpenPullRequest pr = new OpenPullRequest("workflow:validating");

    private final World w = pr.w;
    private final Subject subject = pr.reviewed(pr.firstHead);

    @ParameterizedTest
    @ValueSource(strings = {"the issue is edited", "a person pushes", "the artifact is edited"})
    void aReviewersEvidenceStaysPendingWhenDuringItsPost(String meanwhile) {
        pr.interruptRuns();
        var others = w.script;
        w.script = run -> run.is("review", "validating", 1) ? null : others.apply(run);
        w.before(
                request -> !w.said(pr.pull, ARTIFACT).isEmpty()
                        && request.path().endsWith(pr.pull.number + "/comments")
                        && meanwhile.contains("artifact"),
                () -> {
                    var artifact = w.said(pr.pull, ARTIFACT).get(0);
                    w.repo.editComment(artifact, "All is well. " + artifact.body);
                });
        w.before(OpenPullRequest.posting(ARTIFACT), () -> {
            if (meanwhile.contains("issue")) {
                pr.edit("Make it green.");
            } else if (meanwhile.contains("pushes")) {
                pr.personPushes();
            }
        });
        w.tick();

        assertThat(pr.pinned("verification_evidence_current").isObject()).isFalse();
        assertThat(pr.pinned("verification_evidence_pending").path("revision").asInt())
                .isEqualTo(1);
        assertThat(pr.pinned("orchestrator_comment_ids"))
                .map(JsonNode::asLong)
                .contains(w.said(pr.pull, ARTIFACT).get(0).id);
        assertThat(w.said(pr.pull, "review approved")).isEmpty();
    }

    @Test
    void aPendingRecordWaitsOutOtherSettingsAndEndsWithItsPullRequest() {
        pr.pin("verification_evidence_pending", pr.evidence(subject, pr.firstHead, 1));
        w.pin(pr.issue, state -> state.put("awaiting_human", true));
        w.env.put("VERIFY_TIMEOUT", "601");
        w.tick();
        assertThat(w.said(pr.pull, ARTIFACT)).isEmpty();

        w.env.put("VERIFY_TIMEOUT", "600");
        w.tick();
        assertThat(pr.pinned("verification_evidence_current").path("comment").asLong())
                .isEqualTo(w.said(pr.pull, ARTIFACT).get(0).id);

        pr.pin("verification_evidence_pending", pr.evidence(subject, pr.firstHead, 2));
        w.repo.setOpen(pr.pull, false);
        w.tick();
        assertThat(pr.retired()).containsExactly("abandoned");
    }

    @Test
    void aSquashWhoseCommitsAreOnAnotherHostIsTakenFromItsRecord() {
        var squashed = "c".repeat(40);
        pr.settle(pr.evidence(subject, squashed, 1));
        var rebased = pr.personPushes();
        pr.pin("implementing_published_sha", rebased);
        pr.pin(
                "developer_report_rewrite_debt",
                new ReportState.Rewritten(pr.pull.number, pr.pull.branch, squashed, rebased));
        Disk.delete(w.worktree(pr.issue));
        pr.interruptRuns();
        w.tick();

        assertThat(w.runs).map(AgentRun::toString).containsExactly("dev/validating#1");
    }

    @Test
    void aCarryThatTheReleaseLeftAndThatFailsItsProofIsAbandonedWithItsApproval() {
        var squashed = pr.sh("git commit -q --amend -m squashed; git rev-parse HEAD");
        pr.pin("review_approved_subject", subject);
        pr.pin(
                "verification_evidence_pending",
                ((ObjectNode) Json.tree(pr.evidence(subject, squashed, 2)))
                        .put("copied_from", "issue-1-verification-1"));
        pr.interruptRuns();
        w.env.put("VERIFY_TIMEOUT", "601");
        w.tick();

        assertThat(pr.retired()).endsWith("abandoned");
        assertThat(pr.pinned("review_approved_subject").isNull()).isTrue();
        assertThat(pr.stage()).isEqualTo("validating");
    }

    @ParameterizedTest
    @ValueSource(strings = {"in_review", "workflow:documenting"})
    void aRewrittenHeadWithNoReportGoesBackToValidatingInSilence(String label) {
        pr.pin(
                "developer_report_rewrite_debt",
                new ReportState.Rewritten(pr.pull.number, pr.pull.branch, "a".repeat(40), pr.firstHead));
        w.relabel(pr.issue, label);
        w.tick();

        assertThat(pr.stage()).isEqualTo("validating");
        assertThat(w.said(pr.issue, "@")).isEmpty();
        assertThat(w.runs).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a carry to another tree", "equal trees alone"})
    void aReportOfTheCommitBeforeASquashEarnsARefreshOn(String proof) {
        var squashed = pr.sh((proof.contains("another tree") ? "echo more >> shared.txt; " : "")
                + "git commit -qa --amend -m squashed; git rev-parse HEAD");
        var rebased = pr.sh("git commit -q --amend -m rebased; git rev-parse HEAD");
        w.repo.git.run("fetch", "--quiet", w.clonePath().toString(), "+" + pr.pull.branch + ":" + pr.pull.branch);
        w.repo.refsMoved();
        if (proof.contains("carry")) {
            pr.settle(pr.evidence(subject, squashed, 1));
        }

        pr.pin("implementing_published_sha", rebased);
        pr.pin(
                "developer_report_rewrite_debt",
                new ReportState.Rewritten(pr.pull.number, pr.pull.branch, squashed, rebased));
        pr.interruptRuns();
        w.tick();

        assertThat(w.runs).map(AgentRun::role).containsExactly("dev");
        assertThat(pr.parkReason()).isEmpty();
    }
}
