package orchestrator.legacy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import orchestrator.demo.github.LocalRepository;
import orchestrator.reply.VerdictKind;
import orchestrator.review.PostedReport;
import orchestrator.review.ReportComment;
import orchestrator.review.Subject;
import orchestrator.review.Verdict;
import orchestrator.stage.ReviewStory;
import orchestrator.state.Markers;
import orchestrator.text.Json;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test writes the pinned comment as the original daemon leaves it when it is stopped. */
class HalfDoneStepsTest extends ReviewStory {
    @BeforeEach
    void openThePullRequest() {
        untilStage("validating");
    }

    /** A second report of the present head, whose bookkeeping closes a reviewer's round. */
    private ObjectNode report(long answers) {
        var record =
                ((ObjectNode) pinned("developer_report_current")).retain("repo", "pr", "branch", "sha", "requirements");
        record.put("receipt", "issue-1-report-2")
                .put("revision", 2)
                .put("mode", "publish")
                .put("route", "workflow:fixing")
                .put("report", "Inherited words.");
        record.set("watermarks", Json.parse("[[\"pr_last_comment_id\", " + answers + "]]"));
        record.set(
                "spends",
                Json.parse("[[\"review_round\", 1], [\"pending_fix_at\", null], [\"fixing_round_settled\", true]]"));
        return record;
    }

    private Subject subject() {
        var report = Json.read(pinned("developer_report_current"), PostedReport.class)
                .orElseThrow();
        return new Subject(report.pr(), report.sha(), report.requirements(), report.revision(), report.content());
    }

    @Test
    void aReportThatWasPostedButNotSettledIsAdoptedAndItsRoundIsHandedBack() {
        var bound = report(w.reply(pull(), "Answered already.").id);
        w.repo.comment(
                pull(),
                LocalRepository.BOT,
                new ReportComment(
                                "issue-1-report-2", 2, 2, pull().head, subject().requirements(), "Inherited words.")
                        .body());
        w.reply(pull(), "Newer feedback.");
        w.relabel(issue, "workflow:fixing");
        w.pin(
                issue,
                state -> state.set("developer_report_pending", bound.deepCopy().put("revision", "two")));
        untilParked("report_record_damaged");
        assertTickIsQuiet();

        w.pin(issue, state -> state.set("developer_report_pending", bound));
        untilStage("documenting");
        assertThat(w.said(pull(), "Inherited words.")).hasSize(1);
        assertThat(last("review").prompt()).contains("Inherited words.");
        assertThat(round()).isOne();
        assertThat(w.ran("dev")).hasSize(1);

        w.pin(
                issue,
                state -> state.set("developer_report_pending", bound.deepCopy().put("report", "Other words.")));
        untilParked("report_record_damaged");
        w.repo.merge(pull());
        untilStage("done");
    }

    @Test
    void aSavedReportWhoseRoundWasCountedAtThePushCountsNoOther() {
        var saved = report(1).remove(List.of("repo", "pr", "branch", "sha"));
        w.relabel(issue, "workflow:fixing");
        w.pin(issue, state -> state.put("review_round", 1).set("developer_report_delivery", saved));
        untilStage("validating");
        assertThat(w.said(pull(), "Inherited words.")).hasSize(1);
        assertThat(round()).isOne();
    }

    @Test
    void findingsThatWerePostedBeforeReceiptsAreNotPostedAgain() {
        var raw = "1. Fix it.\nVERIFICATION: RUN " + pull().head + "\nCOMMAND: true\nEXIT: 0\nVERIFICATION: END";
        var body = Markers.signed(":eyes: claude review (round 1/5) requested changes:\n\n" + raw);
        var post = w.repo.comment(pull(), LocalRepository.BOT, body);
        w.reply(pull(), body);
        var verdict = new Verdict(0, VerdictKind.CHANGES_REQUESTED, subject(), raw, null, null, null);
        w.pin(issue, state -> state.set("review_returned_verdict", Json.tree(verdict)));
        when("dev", "fixing", 1, run -> says("Why?"));
        w.tick();
        assertThat(pinned("pending_fix_reviewer_comment_id").asLong()).isEqualTo(post.id);
        assertThat(last("dev").prompt()).contains("1. Fix it.").doesNotContain("VERIFICATION:");

        // The same once it was handed over, when only the move to fixing was lost.
        w.relabel(issue, "workflow:validating");
        w.pin(
                issue,
                state -> state.put("awaiting_human", false)
                        .set("review_returned_verdict", Json.tree(verdict.handedOver(2, post.id))));
        w.tick();
        assertThat(w.ran("dev", "fixing")).hasSize(2);
        assertThat(w.said(pull(), ":eyes:")).hasSize(1);
        assertThat(w.ran("review")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSquashWhoseEvidenceWasNotCarriedYetGoesOnWithNoReviewer(boolean carryRecorded) {
        w.tick();
        var source = pinned("verification_evidence_current");
        var carry = ((ObjectNode) source.deepCopy())
                .put("sha", pull().head)
                .put("revision", 2)
                .put("receipt", "carry")
                .put("copied_from", source.get("receipt").asText())
                .remove(List.of("content", "comment", "passed"));
        carry.set("commands", Json.parse("[[\"true\", 0, \"ok\"]]"));
        w.relabel(issue, "workflow:validating");
        w.pin(issue, state -> {
            state.put("late_collapse_handoff_sha", pull().head).remove("same_patch");
            if (carryRecorded) {
                state.set("verification_evidence_pending", carry);
                state.withObjectProperty("review_approved_evidence").put("receipt", "carry");
            }
        });
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("documenting");
        assertThat(w.said(pull(), "has the same files")).hasSize(carryRecorded ? 1 : 0);
        assertThat(w.runs).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"late_collapse_head, squash_failed", "pending_auto_base_rebase_push_sha, auto_base_rebase_failed"})
    void aHalfDoneRewriteParksUntilAPersonHasLooked(String key, String reason) {
        inCheckout("commit", "--amend", "-m", "feat: rewritten");
        w.pin(issue, state -> state.put(key, pull().head));
        untilParked(reason);
        assertTickIsQuiet();
        w.reply(issue, "/orchestrator continue");
        untilStage("documenting");
        assertThat(w.state(issue).has(key)).isFalse();
        assertThat(w.runs).hasSize(2);
    }

    @Test
    void aMoveThatIsOwedComesBeforeAnyFeedback() {
        w.reply(pull(), "Newer feedback.");
        w.relabel(issue, "workflow:fixing");
        w.pin(issue, state -> state.put("fixing_round_handed_back", "issue-1-report-1"));
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("validating");

        w.relabel(issue, "in_review");
        w.pin(issue, state -> state.put("in_review_handoff_pending", true).put("review_round", 2));
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("validating");
        assertThat(round()).isZero();

        // A mark that another stage's report left hands nothing back.
        w.relabel(issue, "workflow:fixing");
        w.pin(issue, state -> state.put("fixing_round_settled", true));
        w.tick();
        assertThat(last("dev").prompt()).contains("Newer feedback.");
        assertThat(w.runs).hasSize(2);
    }

    @Test
    void anApprovalFromBeforeReportsStandsAndAnOldBookmarkIsReplayed() {
        w.relabel(issue, "in_review");
        w.pin(
                issue,
                state -> state.put("docs_checked_sha", pull().head)
                        .put("docs_verdict", "no_change")
                        .remove(List.of("developer_report_current", "developer_report_handoff")));
        untilReady();

        long id = w.reply(pull(), "Rename it.").id;
        w.relabel(issue, "workflow:fixing");
        w.pin(
                issue,
                state -> state.put("pending_fix_at", "2026-03-04T05:06:07+00:00")
                        .put("pending_fix_issue_max_id", id)
                        .put("pr_last_comment_id", id)
                        .put("awaiting_human", true)
                        .put("park_reason", "agent_silent"));
        w.reply(issue, "/orchestrator continue");
        w.tick();
        assertThat(last("dev").prompt()).contains("Rename it.");
    }
}
