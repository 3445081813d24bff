package orchestrator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Predicate;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalRepository;
import orchestrator.state.PinnedCodec;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the commit and its outbox promise, whatever the stage. */
class OutboxTest {
    private final World w = new World();

    @AfterEach
    void close() {
        w.close();
    }

    private static Predicate<Exchange> adds(String label) {
        return request -> request.path().endsWith("/labels") && request.body().contains(label);
    }

    private static Predicate<Exchange> posts(String text) {
        return request -> request.method().equals("POST")
                && request.body().contains(text)
                && !request.body().contains(PinnedCodec.OPENING);
    }

    @Test
    void aDeathBetweenAddingAndRemovingALabelLeavesOneAndKeepsThoseOfPeople() {
        var issue = w.open("Add it");
        w.dieAt(adds("workflow:ready"));
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("decomposing+ready");

        w.repo.addLabel(issue, "workflow:dependencies", World.MAINTAINER);
        w.tick();

        assertThat(issue.labels).containsExactly("workflow:dependencies", "workflow:validating");
        assertThat(w.ran("plan")).hasSize(1);
    }

    @Test
    void aPersonsRelabelDropsWhatIsStillOwed() {
        var issue = w.open("Add it");
        w.dieAt(posts(":mag:"));
        w.tick();
        w.relabel(issue, "question");
        w.tick();

        assertThat(w.labelHistory(issue)).containsExactly("decomposing", "question");
        assertThat(w.state(issue).has("outbox")).isFalse();
    }

    @Test
    void aLabelThatAPersonSetsDuringOurMoveWins() {
        var issue = w.open("Add it");
        w.before(adds("workflow:ready"), () -> w.relabel(issue, "rejected"));
        w.tick();

        assertThat(issue.labels).containsExactly("rejected");
    }

    @Test
    void pausingFreezesTheOutboxUntilTheLabelComesOff() {
        var issue = w.open("Add it");
        w.dieAt(posts(":mag:"));
        w.tick();
        w.repo.addLabel(issue, "Paused", World.MAINTAINER);
        w.requests.clear();
        w.tick();
        assertThat(w.requests).noneMatch(served -> served.request().write());

        w.repo.removeLabel(issue, "Paused");
        w.tick();

        assertThat(w.labelHistory(issue)).contains("ready");
        assertThat(w.said(issue, ":mag:")).hasSize(1);
    }

    @Test
    void anotherWritersFieldsSurviveAndTheRunIsNotRepeated() {
        var issue = w.open("Add it");
        w.script = run -> {
            w.pin(issue, state -> state.put("from_the_future", 7).put("conflict_round", 2));
            return null;
        };
        w.tick();

        assertThat(w.stage(issue)).isEqualTo("ready");
        assertThat(w.state(issue).toString())
                .contains("\"from_the_future\":7", "\"conflict_round\":2", "\"issue_agent_runs\":1");
        assertThat(w.runs).hasSize(1);
    }

    @Test
    void aCorruptPinnedCommentHoldsTheIssueIsReportedOnceAndIsNeverOverwritten() {
        var issue = w.open("Add it", "workflow:ready");
        var corrupt = PinnedCodec.OPENING + " {\"pr_number\": }-->";
        var pinned = w.repo.comment(issue, LocalRepository.BOT, corrupt);
        w.tick(2);
        assertThat(pinned.body).isEqualTo(corrupt);
        assertThat(w.said(issue, "@maintainer")).hasSize(1);
        assertThat(w.runs).isEmpty();

        w.repo.editComment(pinned, PinnedCodec.OPENING + " {}-->");
        w.tick();

        assertThat(w.stage(issue)).isEqualTo("validating");
    }

    @Test
    void aStrangersCopyOfStateOrOfAReceiptCountsForNothing() {
        var issue = w.open("Add it");
        w.repo.comment(issue, "stranger", PinnedCodec.OPENING + " {\"awaiting_human\": true}-->");
        w.fail(posts(":mag:"), Fault.REFUSED);
        w.tick();
        w.repo.comment(issue, "stranger", w.state(issue).findValue("receipt").asText());
        w.heal();
        w.tick();

        assertThat(w.said(issue, ":mag:")).hasSize(1);
        assertThat(w.parked(issue)).isFalse();
    }

    @Test
    void aPlainRefusalParksWithGitHubsWordsAndAContinueFinishesWithoutAnotherRun() {
        var issue = w.open("Add it", "workflow:ready");
        w.fail(
                request -> request.write() && request.path().endsWith("/pulls"),
                Fault.of(403, "Resource not accessible by personal access token"));
        w.tick(2);
        assertThat(w.parkReason(issue)).isEqualTo("github_refused");
        assertThat(w.said(issue, "Resource not accessible")).hasSize(1);

        w.heal();
        w.reply(issue, "/orchestrator continue");
        w.tick();

        assertThat(w.stage(issue)).isEqualTo("validating");
        assertThat(w.ran("dev")).hasSize(1);
    }

    @Test
    void effectsTooLongForThePinnedCommentSurviveADeathThroughTheSpool() {
        var issue = w.open("Add it", "workflow:ready");
        var question = "要件".repeat(12_000) + " Which?";
        w.script = run -> ScriptedAgents.Reply.saying(question);
        w.dieAt(request -> request.body().contains("awaiting_human"));
        w.tick(2);

        assertThat(w.said(issue, question)).hasSize(1);
        assertThat(w.runs).hasSize(1);
    }

    @Test
    void aReplyWrittenBeforeAReplayedNoticeIsNotLost() {
        var issue = w.open("Add it", "workflow:ready");
        w.script = run -> run.nth() == 1 ? ScriptedAgents.Reply.saying("Blue or green?") : null;
        w.dieAt(request -> request.body().contains("awaiting_human"));
        w.tick();
        w.reply(issue, "Green, before you ask.");
        w.tick();

        assertThat(w.ran("dev").get(1).prompt()).contains("Green, before you ask.");
    }

    @Test
    void aReplyThatLandsJustBeforeANoticeIsNotLost() {
        var issue = w.open("Add it", "workflow:ready");
        w.script = run -> run.nth() == 1 ? ScriptedAgents.Reply.saying("Blue or green?") : null;
        w.before(posts("Blue or green?"), () -> w.reply(issue, "Green, before you ask."));
        w.tick(2);

        assertThat(w.ran("dev").get(1).prompt()).contains("Green, before you ask.");
    }

    @Test
    void aPullRequestMergedAndDeletedBeforeWeRecordedItStillEndsDone() {
        var issue = w.open("Add it", "workflow:ready");
        w.dieAt(request -> request.write() && request.path().endsWith("/pulls"));
        w.tick();
        w.repo.merge(w.pull(issue));
        w.repo.deleteBranch(w.pull(issue).branch);
        w.tick();

        assertThat(w.stage(issue)).isEqualTo("done");
        assertThat(w.repo.pulls()).hasSize(1);
        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
    }
}
