package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Map;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RebaseEvidenceTest {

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
    void otherFilesInvalidateItAndTheNewHeadGetsItsOwnReportAndReview() {
        w.script = run -> null;
        pr.moveBase();
        w.until("reviewed again", () -> !w.ran("review").isEmpty());

        assertThat(pr.retired()).startsWith("invalidated");
        assertThat(w.runs).map(AgentRun::toString).containsExactly("dev/validating#1", "review/validating#1");
        assertThat(w.ran("review").get(0).prompt()).doesNotContain("all good");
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
