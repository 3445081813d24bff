package orchestrator.stage;

import static orchestrator.world.DevScript.CONTINUE;
import static orchestrator.world.DevScript.answer;
import static orchestrator.world.DevScript.finished;
import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.meanwhile;
import static orchestrator.world.DevScript.post;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.reply;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EditedIssueTest {
    @AutoClose
    private final World w = new World();

    @Test
    void anEditResumesAParkedDeveloperOnceEvenIfItsFirstRunIsKilled() {
        var issue = start(w, question(), Reply.printing("{}", 137), Reply.saying("ACK: only a typo"));
        w.tick();
        var baseline = w.state(issue).get("user_content_hash");
        w.repo.edit(issue, issue.title, "Make it round.");
        w.tick();
        assertThat(w.state(issue).get("user_content_hash")).isEqualTo(baseline);
        assertThat(w.parked(issue)).isTrue();

        w.tick();
        assertThat(last(w).call().resumed()).isPresent();
        assertThat(last(w).prompt()).contains("Make it round.");
        assertThat(w.said(issue, ":pencil2: issue body changed; resuming dev session"))
                .hasSize(1);
        assertThat(w.said(issue, "only a typo")).hasSize(1);
        assertThat(w.parked(issue)).isFalse();
        assertThat(w.state(issue).get("user_content_hash")).isNotEqualTo(baseline);
    }

    @Test
    void anEditAndAReplyThatAFailedRunNeverSawReachTheRetry() {
        var issue = start(w, question(), ScriptedAgents.Reply.printing("crash", 1));
        w.tick();
        w.repo.edit(issue, issue.title, "Make it round.");
        reply(w, issue, "Green.");
        w.tick();
        assertThat(w.runs).hasSize(2);

        reply(w, issue, CONTINUE);
        assertThat(last(w).call().resumed()).isPresent();
        assertThat(last(w).prompt()).contains("Make it round.", "Green.");
    }

    @Test
    void aCommentDuringTheRunHoldsItsReportUntilTheDeveloperHasSeenIt() {
        var issue = start(w, finished(), Replies.report("Round too."));
        meanwhile(w, () -> w.reply(issue, "Make it round."));
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("implementing");
        assertThat(w.parked(issue)).isFalse();
        assertThat(w.pull(issue).comments).isEmpty();

        w.tick();
        assertThat(last(w).prompt()).contains("Make it round.");
        assertThat(w.pull(issue).comments)
                .singleElement()
                .satisfies(report -> assertThat(report.body).contains("Round too."));
        assertThat(w.stage(issue)).isEqualTo("validating");
    }

    @Test
    void anEditWhileThePullRequestOpensNeedsANewReportAndAnAckIsNone() {
        var issue = start(w, finished(), Reply.saying("ACK: it is round already"));
        w.before(post("/pulls"), () -> w.repo.edit(issue, issue.title, "Make it round."));
        w.until("parked", () -> w.parked(issue));

        assertThat(w.parkReason(issue)).isEqualTo("report_undeliverable");
        assertThat(w.said(issue, "The commits are on #2")).hasSize(1);
        assertThat(w.pull(issue).comments).isEmpty();
        assertThat(w.stage(issue)).isEqualTo("implementing");
    }

    @Test
    void anEditOverCommitsWhoseSessionIsGoneAsksOnceWhatToDoWithThem() {
        var issue = start(w, finished().exiting(137).after(AgentRun.commit("a.txt", 1) + " && kill -KILL $$"));
        w.tick();
        w.repo.edit(issue, "Add a round widget", issue.body);
        w.tick(2);
        assertThat(w.parkReason(issue)).isEqualTo("stale_recovered_work");
        assertThat(w.said(issue, "@maintainer")).hasSize(1);

        reply(w, issue, "Build on them.");
        assertThat(last(w).call().resumed()).isEmpty();
        assertThat(last(w).prompt()).contains("Add a round widget", "Build on them.", "do not start over");
        assertThat(w.stage(issue)).isEqualTo("validating");
    }

    @Test
    void anIssueCommentThatLandsBetweenTwoReadingsIsStillFeedback() {
        var issue = start(w);
        w.until("ready", () -> w.ready(issue));
        answer(w, question(), question());
        w.reply(w.pull(issue), "On the pull request.");
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("fixing");
        var early = w.reply(issue, "On the issue.");
        w.reply(w.pull(issue), "On the pull request again.");
        // Hidden from the first reading, as if it had landed just after the issue was read.
        w.repo.deleteComment(early);
        meanwhile(w, () -> {
            issue.comments.add(early);
            w.repo.editComment(early, early.body);
        });
        w.tick();
        assertThat(last(w).prompt()).contains("On the pull request again.").doesNotContain("On the issue.");
        w.tick();

        assertThat(w.ran("dev", "fixing")).hasSize(2);
        assertThat(last(w).prompt()).contains("On the issue.").doesNotContain("On the pull request");
    }

    @Test
    void anEditWhileTheReportIsPostedIsAnsweredBeforeTheLabelMoves() {
        var issue = start(w, finished(), Replies.report("Round too."));
        w.before(post("/issues/2/comments"), () -> w.repo.edit(issue, issue.title, "Make it round."));
        w.until("in validating", () -> w.stage(issue).equals("validating"));

        assertThat(w.ran("dev", "implementing")).hasSize(2);
        assertThat(last(w).prompt()).contains("Make it round.");
        assertThat(w.said(w.pull(issue), ":memo:")).hasSize(2);
    }

    @Test
    void aReplyBetweenFindingAnEditAndItsRunIsNeitherCrossedNorLost() {
        var issue = start(w, question(), question(), finished());
        w.tick();
        w.repo.edit(issue, issue.title, "Make it round.");
        w.before(request -> request.body().contains(":pencil2:"), () -> w.reply(issue, "And green."));
        w.until("in validating", () -> w.stage(issue).equals("validating"));

        assertThat(w.runs)
                .filteredOn(run -> run.prompt().contains("And green."))
                .hasSize(1);
        assertThat(w.state(issue).path("developer_report_current").get("requirements"))
                .isEqualTo(w.state(issue).get("user_content_hash"));
    }
}
