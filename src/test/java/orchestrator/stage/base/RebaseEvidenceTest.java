package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Map;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.state.Keys;
import orchestrator.state.Subject;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RebaseEvidenceTest {
    private static final String ARTIFACT = "Workflow verification artifact, revision 2";

    @AutoClose
    private final OpenPullRequest pr = new OpenPullRequest("in_review");

    private final World w = pr.w;
    private final Path verified = w.deployment.folder.resolve("verified");

    RebaseEvidenceTest() {
        pr.settle(pr.evidence(pr.reviewed(pr.firstHead), pr.firstHead, 1));
        pr.interruptRuns();
    }

    @Test
    void anEqualTreeKeepsItsEvidenceOnTheOldReviewAndNoApprovalCrosses() {
        w.pin(pr.issue, state -> state.set("review_approved_subject", state.get("review_subject")));
        w.repo.commit("main", Map.of(), "chore: nothing");
        w.tick();

        assertThat(pr.stage()).isEqualTo("validating");
        assertThat(current().path("sha").asText()).isEqualTo(pr.firstHead);
        assertThat(pr.retired()).isEmpty();
        assertThat(pr.pinned("review_approved_subject").isNull()).isTrue();
    }

    @Test
    void newSettingsInvalidateItAndNothingRunsForAHeadWithNoReview() {
        verifyWith("true");
        w.repo.commit("main", Map.of(), "chore: nothing");
        w.tick();

        assertThat(pr.retired()).containsExactly("invalidated");
        assertThat(timesVerified()).isZero();
    }

    @Test
    void anEqualTreeWithItsOwnReviewGetsACarry() {
        w.repo.commit("main", Map.of(), "chore: nothing");
        landAndReview();
        w.tick();

        assertThat(current().path("sha").asText()).isEqualTo(pr.pull.head);
        assertThat(current().path("tested").asText()).isEqualTo(pr.firstHead);
        assertThat(pr.retired()).containsExactly("superseded");
        assertThat(w.ran("review").get(0).prompt()).contains("all good");
    }

    @Test
    void aPassingRunIsPostedOnceBeforeTheNoticeAndNeverMadeAgain() {
        landForARun("true");
        w.dieAt(OpenPullRequest.posting(ARTIFACT));
        w.tick();
        assertThat(w.said(pr.pull, "Rebased onto")).isEmpty();
        w.tick();

        assertThat(timesVerified()).isEqualTo(1);
        assertThat(w.said(pr.pull, ARTIFACT)).hasSize(1);
        assertThat(w.said(pr.pull, "Rebased onto")).hasSize(1);
        assertThat(current().path("source").asText()).isEqualTo("orchestrator-executed");
        assertThat(pr.retired()).containsExactly("invalidated");
        assertThat(w.ran("dev")).isEmpty();
    }

    @Test
    void aFailingRunIsMadeAgainUntilItIsStoredAndThenReportedOnce() {
        landForARun("echo it broke && exit 3");
        w.fail(Exchange::write, Fault.REFUSED);
        w.tick();
        long unstored = timesVerified();
        w.dieAt(OpenPullRequest.posting("did not pass"));
        w.tick(2);

        assertThat(timesVerified()).isEqualTo(unstored + 1).isGreaterThan(1);
        assertThat(w.said(pr.pull, "did not pass"))
                .singleElement()
                .satisfies(notice -> assertThat(notice.body)
                        .contains("exited with 3", "it broke")
                        .doesNotContain("approved"));
        assertThat(current().isObject()).isFalse();
        assertThat(pr.stage()).isEqualTo("validating");
    }

    @Test
    void aRunDuringWhichTheIssueChangedIsDiscarded() {
        landForARun("false");
        w.before(
                request -> timesVerified() > 0 && request.path().endsWith("/issues/" + pr.issue.number),
                () -> pr.edit("Make it green."));
        w.tick();

        assertThat(timesVerified()).isEqualTo(1);
        assertThat(w.said(pr.pull, "did not pass")).isEmpty();
        assertThat(pr.stage()).isEqualTo("validating");
    }

    @Test
    void aBaseThatMovesDuringThePostAbandonsTheRunAndIsFollowed() {
        landForARun("true");
        w.before(OpenPullRequest.posting(ARTIFACT), pr::moveBase);
        w.tick();

        assertThat(pr.retired()).containsExactly("invalidated", "abandoned");
        assertThat(pr.onBase()).isTrue();
        assertThat(timesVerified()).isEqualTo(1);
    }

    @Test
    void aRemoteThatWasRolledBackOffARecordedRunParksAndIsNotPushedTo() {
        landForARun("true");
        w.dieAt(Exchange::write);
        w.tick();
        w.repo.git.run("update-ref", "refs/heads/" + pr.pull.branch, pr.firstHead);
        w.repo.refsMoved();
        w.tick();

        assertThat(pr.parkReason()).isEqualTo("auto_base_rebase_push_failed");
        assertThat(pr.pull.head).isEqualTo(pr.firstHead).isEqualTo(pr.sh("git rev-parse HEAD"));
        assertThat(pr.retired()).containsExactly("invalidated", "abandoned");
        assertThat(w.said(pr.pull, ARTIFACT)).isEmpty();
    }

    @Test
    void aRecordThatReplacesTheRebasesOwnIsKeptAndHoldsIt() {
        landForARun("true");
        var other =
                pr.evidence(new Subject(pr.pull.number, pr.firstHead, pr.requirements(), null, null), pr.firstHead, 3);
        w.before(OpenPullRequest.posting(ARTIFACT), () -> {
            pr.pin(Keys.EVIDENCE_PENDING, other);
            pr.pin(Keys.EVIDENCE_REVISION, 3);
        });
        w.tick();

        assertThat(pr.pinned("verification_evidence_pending").path("receipt").asText())
                .isEqualTo(other.receipt());
        assertThat(pr.stage()).isEqualTo("in_review");
        assertThat(w.said(pr.pull, "Rebased onto")).isEmpty();
    }

    private void landForARun(String command) {
        verifyWith(command);
        pr.moveBase();
        landAndReview();
    }

    /** The daemon dies at its push, and the new head has a report and a review by the time that the next one starts. */
    private void landAndReview() {
        w.dieAt(OpenPullRequest::isPush);
        w.tick();
        pr.reviewed(pr.pull.head);
    }

    private void verifyWith(String command) {
        w.env.put("VERIFY_COMMANDS", "echo >> " + verified + " && " + command);
    }

    private long timesVerified() {
        return Disk.read(verified).orElse("").lines().count();
    }

    private JsonNode current() {
        return pr.pinned("verification_evidence_current");
    }
}
