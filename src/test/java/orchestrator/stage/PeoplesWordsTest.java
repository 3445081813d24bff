package orchestrator.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import orchestrator.demo.ScriptedAgents;
import orchestrator.event.Event;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PeoplesWordsTest {
    @AutoClose
    private final World w = new World();

    PeoplesWordsTest() {
        w.env.put("DECOMPOSE", "off");
    }

    @Test
    void aReviewThatWasBegunFirstAndSubmittedLastIsReadOnce() throws InterruptedException {
        var issue = w.deliver();
        var pull = w.pull(issue);
        w.script = run -> run.stage().equals("fixing") ? ScriptedAgents.Reply.saying("ACK: noted") : null;
        var submit = w.repo.beginReview(pull, World.MAINTAINER, "slow summary", "slow remark");
        w.repo.inlineComment(pull, World.MAINTAINER, "quick remark");
        w.repo.review(pull, World.MAINTAINER, "COMMENTED", "quick summary");
        w.until(
                "answered",
                () -> !w.said(pull, "noted").isEmpty() && w.stage(issue).equals("in_review"));
        w.clock.skip(Duration.ofMinutes(1));
        w.env.putAll(Map.of("WATCH_INTERVAL", "1", "POLL_INTERVAL", "3600"));
        w.repo.setOpen(w.open("A later change, so that the pull request is not read again by chance"), false);
        w.events.clear();
        w.poll();
        w.await("at rest", () -> !w.emitted(Event.Standing.class).isEmpty());

        submit.run();

        w.await(
                "answered again",
                () -> w.said(pull, "noted").size() == 2 && w.stage(issue).equals("in_review"));
        w.tick();
        assertThat(w.ran("dev", "fixing")).hasSize(2);
        assertThat(w.ran("dev", "fixing").get(1).prompt())
                .contains("slow summary", "slow remark")
                .doesNotContain("quick");
    }

    @Test
    void aQuoteReplyReachesTheDeveloperWithoutOurMarkers() {
        w.script = run -> ScriptedAgents.Reply.saying("Blue or green?");
        var issue = w.open("Add the widget");
        w.tick();
        var quote = w.said(issue, "Blue or green?").get(0).body.lines().map(line -> "> " + line + "\r\n");

        w.reply(issue, quote.collect(Collectors.joining()) + "\r\nGreen, please.");
        w.tick();

        assertThat(w.runs).hasSize(2);
        assertThat(w.runs.get(1).prompt()).contains("Green, please.").doesNotContain("<!--orchestrator-");
    }

    @Test
    void aTrustedReplyOnThePullRequestAnswersAParkAndAnEarlierRemarkDoesNot() {
        w.script = run -> {
            if (!run.role().equals("review") || run.nth() > 2) {
                return null;
            }
            if (run.nth() == 1) {
                w.reply(w.repo.pulls().get(0), "An early remark.");
            }
            return ScriptedAgents.Reply.saying("I cannot decide.");
        };
        var issue = w.open("Add the widget");
        w.until("the reviewer ran", () -> !w.ran("review").isEmpty());
        w.repo.comment(w.pull(issue), "stranger", "Go ahead.");
        w.tick();
        assertThat(w.runs).hasSize(3);

        w.repo.inlineComment(w.pull(issue), World.MAINTAINER, "Keep it as it is.");
        w.until("pinged", () -> !w.said(issue, ":bell:").isEmpty());

        assertThat(w.ran("dev", "validating").get(0).prompt()).contains("An early remark.", "Keep it as it is.");
        assertThat(w.ran("dev", "fixing")).isEmpty();
    }

    @Test
    void wordsOnThePullRequestThatLiftAParkWithNoQuestionReachTheDeveloperBeforeTheNextReview() {
        w.script = run ->
                run.role().equals("review") && run.nth() <= 2 ? ScriptedAgents.Reply.saying("VERDICT: APPROVED") : null;
        var issue = w.open("Add the widget");
        w.until("parked", () -> w.parked(issue));

        w.reply(w.pull(issue), "Run the slow tests too.");
        w.until("pinged", () -> !w.said(issue, ":bell:").isEmpty());

        assertThat(w.runs.get(3).prompt()).contains("Run the slow tests too.");
        assertThat(w.ran("dev", "validating")).hasSize(1);
        assertThat(w.ran("dev", "fixing")).isEmpty();
    }

    @Test
    void aBudgetIsRaisedFromThePullRequest() {
        w.env.put("MAX_AGENT_RUNS_PER_ISSUE", "1");
        var issue = w.open("Add the widget");
        w.until("parked", () -> !w.said(issue, "add-agent-runs").isEmpty());

        w.reply(w.pull(issue), "/orchestrator add-agent-runs 5");
        w.until("pinged", () -> !w.said(issue, ":bell:").isEmpty());

        assertThat(w.runs).hasSize(3);
    }
}
