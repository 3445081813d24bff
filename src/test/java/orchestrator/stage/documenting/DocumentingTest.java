package orchestrator.stage.documenting;

import static orchestrator.world.DevScript.CONTINUE;
import static orchestrator.world.DevScript.answer;
import static orchestrator.world.DevScript.checkout;
import static orchestrator.world.DevScript.finished;
import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.lastPark;
import static orchestrator.world.DevScript.meanwhile;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.recorded;
import static orchestrator.world.DevScript.reply;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.world.CrashSweep;
import orchestrator.world.DevScript;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class DocumentingTest {
    private static final Reply DOCUMENTED = Reply.saying("Described.")
            .after(Replies.commit("docs/widget.md", "It is blue.\n", "docs: describe it (#1)"));

    private static LocalIssue approved(World w) {
        var issue = start(w);
        w.until("approved", () -> w.stage(issue).equals("documenting"));
        return issue;
    }

    @TestFactory
    Stream<DynamicTest> aDocsCommitNamesThePullRequestAndIsAnnouncedOnce() {
        return CrashSweep.of("docs commit", w -> {
            var issue = start(w, finished(), DOCUMENTED);
            w.until("in review", () -> w.stage(issue).equals("in_review"));
            w.until("ready", () -> w.ready(issue));

            var pull = w.pull(issue);
            assertThat(w.repo.git.run("log", "-1", "--format=%s", pull.head)).isEqualTo("docs: describe it (#2)");
            assertThat(w.said(pull, ":books: documenting pass: pushed docs commit."))
                    .hasSize(1);
            assertThat(w.state(issue).path("docs_checked_sha").asText()).isEqualTo(pull.head);
            assertThat(w.state(issue).path("docs_verdict").asText()).isEqualTo("updated");
            assertThat(w.state(issue).hasNonNull("docs_settled_sha")).isFalse();
        });
    }

    @Test
    void aFailedPassRunsAgainOnAContinueAndAQuestionDoesNot() {
        try (var w = new World()) {
            var issue = approved(w);
            answer(
                    w,
                    recorded("claude-usage-limit", 1).after("echo draft > notes.md"),
                    Replies.noDocs("None.").after("rm notes.md"));
            w.tick();
            assertThat(w.worktree(issue).resolve("notes.md")).exists();

            var nudge = w.reply(issue, CONTINUE);
            w.tick();
            assertThat(last(w).prompt()).contains("DOCS: NO_CHANGE").doesNotContain(CONTINUE);
            assertThat(w.said(w.pull(issue), ":books: no docs changes required."))
                    .hasSize(1);
            assertThat(w.state(issue).path("docs_verdict").asText()).isEqualTo("no_change");
            assertThat(w.state(issue).path("pr_last_comment_id").asLong()).isGreaterThanOrEqualTo(nudge.id);

            w.relabel(issue, "workflow:documenting");
            answer(w, question());
            w.tick();
            assertThat(w.state(issue).hasNonNull("docs_verdict"))
                    .as("the earlier pass's verdict")
                    .isFalse();
            w.reply(issue, CONTINUE);
            w.tick(2);
            assertThat(w.said(issue, "needs an answer")).hasSize(1);
            assertThat(w.ran("dev", "documenting")).hasSize(3);
        }
    }

    @Test
    void anEditThrowsUnfinishedDocsAwayAndGoesBackToReviewWithNoRun() {
        try (var w = new World()) {
            w.slipsAreRepeated = true;
            var issue = approved(w);
            answer(w, DOCUMENTED.after(DOCUMENTED.shell() + " && echo loose > loose.md"));
            w.tick();
            assertThat(lastPark(w).reason()).isEqualTo("dirty_worktree");
            var before = w.state(issue);
            reply(w, issue, "Make it round.");

            assertThat(w.stage(issue)).isEqualTo("validating");
            assertThat(w.parked(issue)).isFalse();
            assertThat(w.said(issue, ":pencil2:")).hasSize(1);
            assertThat(w.runs).hasSize(3);
            assertThat(w.state(issue).get("last_action_comment_id")).isEqualTo(before.get("last_action_comment_id"));
            assertThat(w.state(issue).get("user_content_hash")).isNotEqualTo(before.get("user_content_hash"));
            assertThat(checkout(w, issue).run("rev-parse", "HEAD")).isEqualTo(w.pull(issue).head);
            assertThat(w.worktree(issue).resolve("loose.md")).doesNotExist();
        }
    }

    @Test
    void aCommitLeftByAPausedPassIsPublishedWithNoRunAndAnEditedReportIsReviewedAgain() {
        try (var w = new World()) {
            var issue = approved(w);
            w.env.put("PR_REF_IN_SUBJECT", "off");
            answer(w, DOCUMENTED);
            meanwhile(w, () -> w.repo.addLabel(issue, "paused", World.MAINTAINER));
            w.tick();
            var made = checkout(w, issue).run("rev-parse", "HEAD");
            w.repo.removeLabel(issue, "paused");
            w.tick();
            assertThat(w.pull(issue).head).isEqualTo(made);
            assertThat(w.stage(issue)).isEqualTo("in_review");

            w.relabel(issue, "workflow:documenting");
            w.repo.editComment(w.said(w.pull(issue), "Work for implementing").get(0), "Rewritten by hand.");
            w.tick();
            assertThat(w.stage(issue)).isEqualTo("validating");
            assertThat(w.runs).hasSize(3);
        }
    }

    @Test
    void whatAPersonPushesDuringThePassIsKept() {
        try (var w = new World()) {
            var issue = approved(w);
            answer(w, DOCUMENTED);
            meanwhile(w, () -> w.repo.commit(w.pull(issue).branch, Map.of("human.txt", "mine\n"), "fix: by hand"));
            w.tick();

            assertThat(w.parkReason(issue)).isEqualTo("diverged_branch");
            assertThat(w.files(w.pull(issue).head)).contains("human.txt").doesNotContain("docs/widget.md");
        }
    }

    @Test
    void anIssueWithNoPullRequestParksOnce() {
        try (var w = new World()) {
            var issue = w.open("Mislabelled", "workflow:documenting");
            w.tick(2);

            assertThat(lastPark(w).reason()).isEqualTo("missing_pr_number");
            assertThat(w.said(issue, "no pull request")).hasSize(1);
            assertThat(w.runs).isEmpty();
        }
    }

    @Test
    void anUnwindThatCannotFetchSaysSoOnceAndFinishesLaterWithNoDocsPushed() {
        try (var w = new World()) {
            var issue = approved(w);
            checkout(w, issue).run("commit", "--allow-empty", "-m", "docs: of the old widget");
            var theirs = w.repo.commit(w.pull(issue).branch, Map.of("human.txt", "mine\n"), "fix: by hand");
            w.fail(Exchange::git, Fault.REFUSED);
            w.reply(issue, "Make it round.");
            w.tick(2);
            assertThat(w.parkReason(issue)).isEqualTo("fetch_failed");
            assertThat(w.state(issue).path("docs_drift_unwind_pending").asBoolean())
                    .isTrue();

            w.dieAt(DevScript.post("/labels"));
            w.tick();
            assertThat(w.labelHistory(issue)).endsWith("validating");
            assertThat(w.said(issue, "routing back")).hasSize(1);
            assertThat(w.said(issue, "could not fetch")).hasSize(1);
            assertThat(checkout(w, issue).run("rev-parse", "HEAD"))
                    .isEqualTo(theirs)
                    .isEqualTo(w.pull(issue).head);
            assertThat(w.ran("dev", "documenting")).isEmpty();
        }
    }

    @Test
    void aDocsCommitIsNotPushedUnlessItsSubjectIsRewrittenAndNothingLandsOnTop() {
        try (var w = new World()) {
            var issue = approved(w);
            var approved = w.pull(issue).head;
            checkout(w, issue).run("commit", "--allow-empty", "-m", "docs: describe it");
            w.env.put("AGENT_GIT_NAME", "<>");
            w.tick();
            assertThat(w.parkReason(issue)).isEqualTo("subject_amend_failed");
            assertThat(w.pull(issue).head).isEqualTo(approved);

            w.env.remove("AGENT_GIT_NAME");
            w.pin(issue, state -> state.put("awaiting_human", false));
            w.before(
                    request -> request.body().contains("outbox"),
                    () -> checkout(w, issue).run("commit", "--allow-empty", "-m", "stray"));
            w.tick();
            assertThat(w.repo.git.run("log", "--format=%s", w.pull(issue).head)).doesNotContain("stray");
            assertThat(checkout(w, issue).run("log", "-1", "--format=%s")).isEqualTo("stray");
            assertThat(w.stage(issue)).isEqualTo("documenting");
        }
    }

    @Test
    void aVerdictWrittenWhileTheApprovalIsCheckedSendsTheIssueBackAndIsKept() {
        try (var w = new World()) {
            var issue = approved(w);
            w.before(
                    request -> request.path().endsWith("/pulls/2"),
                    () -> w.pin(
                            issue,
                            state -> state.putObject("review_returned_verdict").put("round", 7)));
            w.tick();

            assertThat(w.stage(issue)).isEqualTo("validating");
            assertThat(w.state(issue)
                            .path("review_returned_verdict")
                            .path("round")
                            .asInt())
                    .isEqualTo(7);
            assertThat(w.ran("dev", "documenting")).isEmpty();
        }
    }
}
