package orchestrator.stage.validating;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import orchestrator.stage.ReviewStory;
import orchestrator.text.Digest;
import orchestrator.world.AgentRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportHoldTest extends ReviewStory {
    private void baseMoves() {
        w.env.put("BASE_REFRESH", "always");
        w.repo.commit("main", Map.of("other.txt", Digest.random(8)), "feat: other work");
    }

    @Test
    void aReportThatWasEditedOrIsOfAnotherCommitReachesNoReviewer() {
        untilStage("validating");
        var report = w.said(pull(), ":memo:").get(0);
        w.repo.editComment(report, report.body.replace("Work for", "No work for"));
        untilParked("report_undeliverable");
        assertThat(pinned("developer_report_owed").asBoolean()).isTrue();
        assertTickIsQuiet();

        w.reply(issue, "Write it again.");
        w.tick();
        var theirs = personPushes();
        untilStage("documenting");
        assertThat(last("review").prompt()).contains("revision 3", theirs);
    }

    @Test
    void aDeveloperMayVouchOnlyForTheExactTextOfATrustedPerson() {
        w.slipsAreRepeated = true;
        untilStage("validating");
        var text = "The widget is done.\r\n";
        var comments = List.of(w.repo.comment(pull(), "stranger", text), w.reply(pull(), text));
        for (int nth = 1; nth <= 2; nth++) {
            var line = "REPORT: VERIFIED https://github.com/acme/widgets/pull/2#issuecomment-%d sha256:%s"
                    .formatted(comments.get(nth - 1).id, Digest.sha256(text));
            when("dev", "validating", nth, run -> says(line));
        }
        editIssue("See my report.");
        untilParked("report_undeliverable");
        w.reply(issue, "Take mine.");
        untilStage("documenting");
        assertThat(last("review").prompt()).contains("> The widget is done.");
        assertThat(w.said(pull(), ":memo:")).hasSize(1);
    }

    @Test
    void aRebaseOfOurSquashAndDocsGetsANewReportWithNoPersonAndNoRound() {
        when("dev", "documenting", 1, run -> says("Documented.").after(AgentRun.commit("docs/widget.md", 1)));
        untilStage("in_review");
        var approved = pinned("review_approved_subject").path("sha").asText();
        baseMoves();
        w.dieAt(posting("The work as it stands"));
        untilStage("validating");
        untilStage("documenting");
        assertThat(w.ran("dev", "validating"))
                .singleElement()
                .satisfies(run -> assertThat(run.prompt()).contains(approved));
        assertThat(w.said(pull(), "The work as it stands")).hasSize(1);
        assertThat(pinned("developer_report_rewrite_debt").isNull()).isTrue();
        assertThat(round()).isZero();

        baseMoves();
        w.until(
                "a report of the rebased squash",
                () -> w.ran("dev", "validating").size() == 2);
        assertThat(w.said(issue, "@maintainer")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "touch loose.txt, report_undeliverable",
        "git commit -q --allow-empty -m more, report_undeliverable",
        "true, ''"
    })
    void aRefreshThatBringsNoReportParksWithOneOwed(String shell, String reason) {
        when("dev", "validating", 1, run -> says("Why?").after(shell));
        untilStage("validating");
        baseMoves();
        untilParked(reason);
        assertThat(pinned("developer_report_owed").asBoolean()).isTrue();
        assertThat(pinned("developer_report_unreported_work").asBoolean()).isEqualTo(shell.startsWith("git"));
        assertThat(w.ran("review")).isEmpty();
    }

    @Test
    void noReportIsAskedForARewriteThatTheLastPushDoesNotName() {
        untilStage("validating");
        var reported = pull().head;
        var head = personPushes();
        w.pin(
                issue,
                state -> state.putObject("developer_report_rewrite_debt")
                        .put("pr", pull().number)
                        .put("branch", pull().branch)
                        .put("previous_head", reported)
                        .put("rewritten_head", head));
        untilParked("report_undeliverable");

        assertThat(w.said(issue, "implementing_published_sha")).hasSize(1);
        assertThat(w.runs).hasSize(1);
    }
}
