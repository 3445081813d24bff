package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import orchestrator.daemon.intake.Forecast;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.github.Connector;
import orchestrator.github.GitHubRepository;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FirstStartTest {
    @AutoClose
    private final World w = new World();

    FirstStartTest() {
        w.repo.labels.clear();
        w.env.put("DECOMPOSE", "off");
        w.script = run -> ScriptedAgents.Reply.saying("Which colour?");
    }

    @Test
    void aTrackersHistoryIsLeftAloneAtNoRequestForEachIssue() {
        var closed = w.repo.openIssue("stranger", "Answered", "", "question");
        w.repo.setOpen(closed, false);
        w.open("Our own question", "question");
        w.repo.openIssue("stranger", "Triaged", "", "ready");
        w.open("Stuck", "blocked");
        w.repo.commit("main", Map.of("a.txt", "a"), "feat: a");
        w.repo.commit("patch", Map.of("b.txt", "b"), "fix: b");
        w.repo.openPull("stranger", "An old contribution", "", "patch");
        IntStream.range(0, 300).forEach(n -> w.open("Idea " + n));
        w.repo.issues().forEach(issue -> w.reply(issue, "Some day."));
        var before = seen();
        w.clock.skip(Duration.ofDays(90));

        w.tick();

        assertThat(seen()).isEqualTo(before);
        assertThat(w.repo.labels).contains("ready", "blocked", "workflow:ready", "workflow:blocked");
        assertThat(w.requests).hasSizeLessThan(60);

        w.requests.clear();
        w.tick();

        assertThat(w.requests).noneMatch(served -> served.request().path().matches(".*/issues/\\d+.*"));
    }

    @Test
    void anOldIssueStartsOnATrustedCommandOrLabelAndTheMomentOutlivesTheHost() {
        var commanded = w.open("Commanded", "ready");
        var labelled = w.repo.openIssue("stranger", "Labelled", "");
        var chatted = w.open("Chatted about", "question");
        var triaged = w.open("Triaged");
        w.clock.skip(Duration.ofMinutes(70));
        var justBefore = w.open("Opened for the trial");
        w.clock.skip(Duration.ofMinutes(50));
        w.tick();
        assertThat(begun()).containsExactly(justBefore);

        w.repo.labels.remove("workflow:decomposing");
        w.reply(commanded, "/Orchestrator start\r\n");
        w.repo.addLabel(labelled, "question", World.MAINTAINER);
        w.repo.comment(chatted, "stranger", "/orchestrator start");
        w.reply(chatted, "> /orchestrator start\n\nNot yet.");
        w.repo.addLabel(triaged, "ready", World.MAINTAINER);
        var whileDown = w.open("Opened while it was down", "blocked");
        w.clock.skip(Duration.ofDays(3));
        var forecast = Forecast.of(w.wiring().configuration().targets().get(0).settings(), github(), w.clock.instant());
        w.tick();

        assertThat(forecast.text()).contains("pick up 3 (#1, #2, #6), carry on with 1 and leave 2 alone");
        assertThat(begun()).containsExactly(commanded, labelled, justBefore, whileDown);
        assertThat(commanded.labels).containsExactly("ready", "workflow:implementing");
        assertThat(whileDown.labels).containsExactly("blocked", "workflow:implementing");
    }

    @Test
    void allPicksUpOldIssuesAndAskedPicksUpNothing() {
        var old = w.open("Old");
        w.clock.skip(Duration.ofDays(1));
        var commanded = w.open("Commanded");
        var fresh = w.open("New");
        w.reply(commanded, "/orchestrator start");
        w.env.put("PICKUP", "asked");
        w.tick();
        assertThat(begun()).containsExactly(commanded);

        w.env.put("PICKUP", "all");
        w.tick();
        assertThat(begun()).containsExactly(old, commanded, fresh);
    }

    @Test
    void aRepositoryThatWasServedBeforeCarriesOnButAClosedIssueWithNoStateIsNotTouched() {
        w.repo.labels.add("workflow:decomposing");
        var old = w.open("Opened while it was down");
        var closed = w.open("Answered by a person", "question");
        w.reply(closed, "Like so.");
        w.repo.setOpen(closed, false);
        w.clock.skip(Duration.ofDays(1));

        w.tick(2);

        assertThat(begun()).containsExactly(old);
        assertThat(closed.labels).containsExactly("question");
    }

    @Test
    void aStrangersLabelIsNoOrderUntilATrustedPersonAppliesIt() {
        var issue = w.repo.openIssue("stranger", "Run this for me", "", "question");
        w.tick();
        assertThat(issue.comments).isEmpty();

        w.relabel(issue, "question");
        w.tick();
        assertThat(w.runs).hasSize(1);
    }

    @Test
    void aStrangersLabelDoesNotSteerAnIssueThatIsUnderWay() {
        w.script = run -> null;
        var issue = w.open("Add the widget");
        w.repo.addLabel(issue, "discussion", "triage[bot]");
        w.repo.addLabel(issue, "workflow:validating", "triage[bot]");
        w.until("pinged", () -> !w.said(issue, ":bell:").isEmpty());
        assertThat(issue.labels).containsExactly("discussion", "in_review");

        int runs = w.runs.size();
        w.repo.removeLabel(issue, "in_review");
        w.repo.addLabel(issue, "workflow:validating", "stranger");
        w.tick();
        assertThat(w.runs).hasSize(runs);
    }

    private GitHubRepository github() {
        var target = w.wiring().configuration().targets().get(0);
        return new GitHubRepository(new Connector(URI.create(w.github.url()), target.token(), w.clock), target.slug());
    }

    private List<LocalIssue> begun() {
        return w.repo.issues().stream()
                .filter(issue -> !w.said(issue, "").isEmpty())
                .toList();
    }

    private List<String> seen() {
        return w.repo.issues().stream()
                .map(issue -> issue.labels + " " + issue.comments.size())
                .toList();
    }
}
