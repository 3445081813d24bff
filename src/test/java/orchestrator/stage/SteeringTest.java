package orchestrator.stage;

import static orchestrator.world.DevScript.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.Stream;
import orchestrator.config.Backend;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SteeringTest {
    private static final String STOP = "/orchestrator stop";
    private static final String RESTART = "/orchestrator restart";

    @AutoClose
    private final World w = new World();

    /** A developer that has committed, has left a draft, and then never ends. */
    private LocalIssue goingWrong(Reply... later) throws InterruptedException {
        w.env.put("WATCH_INTERVAL", "1");
        var working = Reply.printing("""
                {"type":"assistant","session_id":"11111111-2222-4333-8444-555555555555","message":{"content":[{"type":"text","text":"Building."}]}}""", 0)
                .after(AgentRun.commit("half.txt", 1) + " && echo x > draft.txt")
                .andThen("sleep 600");
        var issue = start(w, Stream.concat(Stream.of(working), Stream.of(later)).toArray(Reply[]::new));
        w.poll();
        w.await("at work", () -> !w.emitted(Event.AgentActivity.class).isEmpty());
        return issue;
    }

    private String status(LocalIssue issue) {
        return w.pinned(issue).get(0).body.split("-->", 2)[1];
    }

    @Test
    void helpIsAnsweredDuringARunAndStopEndsItUntilAContinue() throws InterruptedException {
        var issue = goingWrong(Replies.report("Whole.").after("rm draft.txt"));
        w.reply(issue, "/orchestrator help");
        w.await("help", () -> !w.said(issue, "`" + STOP + "`").isEmpty());
        w.reply(issue, STOP);
        w.await("stopped", () -> !w.said(issue, "Stopped").isEmpty());
        w.reply(issue, "Make it green instead.");
        w.tick();
        assertThat(w.runs).hasSize(1);
        assertThat(status(issue)).contains("It was stopped", CONTINUE).doesNotContain(STOP);

        reply(w, issue, CONTINUE);
        assertThat(last(w).call().resumed()).isPresent();
        assertThat(last(w).prompt()).contains("cut short", "Make it green instead.");
        assertThat(w.files(w.pull(issue).head)).contains("half.txt");
        assertThat(w.duplicates()).isEmpty();
    }

    @Test
    void closingEndsTheRunAndAContinueAfterReopeningGoesOn() throws InterruptedException {
        var issue = goingWrong(Replies.report("Whole.").after("rm draft.txt"));
        w.repo.setOpen(issue, false);
        w.await("rejected", () -> w.stage(issue).equals("rejected"));
        w.stop();
        assertThat(w.said(issue, "1 agent run")).hasSize(1);

        w.repo.setOpen(issue, true);
        reply(w, issue, CONTINUE);
        assertThat(last(w).call().resumed()).isPresent();
        assertThat(w.files(w.pull(issue).head)).contains("half.txt");
    }

    @Test
    void restartEndsTheRunAndKeepsEvenItsUncommittedWork() throws InterruptedException {
        var issue = goingWrong();
        var command = w.reply(issue, RESTART + "\nUse tabs.");
        w.await("a pull request", () -> w.pull(issue) != null);
        assertThat(w.ran("dev").get(1).call().resumed()).isEmpty();
        assertThat(w.ran("dev").get(1).prompt()).contains("Use tabs.").doesNotContain("cut short");
        assertThat(w.files(w.pull(issue).head)).doesNotContain("half.txt");
        assertThat(new PersonsGit(w.clonePath())
                        .run(
                                "ls-tree",
                                "--name-only",
                                "refs/orchestrator/restarted/acme__widgets/issue-1/comment-" + command.id))
                .contains("half.txt", "draft.txt");
    }

    @Test
    void stopEndsTheVerifyCommands() throws InterruptedException {
        w.env.putAll(Map.of("WATCH_INTERVAL", "1", "VERIFY_COMMANDS", "sleep 600"));
        var issue = start(w);
        w.tick();
        w.poll();
        w.await(
                "a look during the commands",
                () -> ProcessHandle.current()
                        .descendants()
                        .anyMatch(child -> child.info().commandLine().orElse("").endsWith("sleep 600")));
        w.reply(w.pull(issue), STOP);
        w.await("stopped", () -> !w.said(w.pull(issue), "Stopped").isEmpty());
        assertThat(w.parked(issue)).isFalse();
    }

    @Test
    void aRejectedIssueThatIsReopenedRestartsAndAStrangerSteersNothing() {
        var issue = start(w);
        w.tick();
        var first = w.pull(issue);
        w.repo.setOpen(first, false);
        w.until("rejected", () -> w.stage(issue).equals("rejected"));
        w.repo.setOpen(issue, true);
        w.repo.comment(issue, "stranger", RESTART);
        reply(w, issue, "/orchestrator frobnicate");
        assertThat(w.said(issue, "I don't know that command"))
                .singleElement()
                .matches(hint -> hint.body.contains(RESTART) && !hint.body.contains(STOP));
        assertThat(w.stage(issue)).isEqualTo("rejected");

        reply(w, issue, RESTART);
        assertThat(w.pull(issue)).isNotSameAs(first);
        assertThat(w.state(issue).path("agent_runs_used").asInt()).isEqualTo(2);
    }

    @Test
    void aRestartedQuestionIsAnsweredAfreshAndNotBuilt() {
        var issue = w.open("How?", "question");
        w.tick();
        reply(w, issue, RESTART);
        assertThat(w.runs).map(AgentRun::toString).containsExactly("plan/question#1", "plan/question#1");
        assertThat(last(w).call().resumed()).isEmpty();
    }

    @Test
    void anUrgentIssueTakesEverySlotUntilItRests() throws InterruptedException {
        var others = Stream.of("One", "Two", "Three").map(w::open).toList();
        var urgent = w.open("Production is down", "Urgent");
        w.poll();
        w.await("ready", () -> w.ready(urgent));
        assertThat(w.runs.stream()
                        .map(AgentRun::issue)
                        .dropWhile(number -> number == others.get(0).number)
                        .limit(4))
                .containsOnly(urgent.number);
    }

    @Test
    void onlyATrustedLabelPicksTheDeveloperAndANewOneGetsANewSession() {
        w.env.put("AGENT_PROFILES", "Strong = codex -m dev -c 'a=b;c'; cheap=agy --model dev");
        var issue = start(w, question(), question());
        w.repo.addLabel(issue, "agent:cheap", "stranger");
        w.repo.addLabel(issue, "agent:codex --yolo", World.MAINTAINER);
        w.until("asked", () -> w.parked(issue));
        assertThat(last(w).call().backend()).isEqualTo(Backend.CLAUDE);
        assertThat(w.said(issue, "No agent profile"))
                .singleElement()
                .matches(hint -> hint.body.contains("`agent:strong`"));

        w.repo.addLabel(issue, "Agent: strong", World.MAINTAINER);
        reply(w, issue, "Green.");
        assertThat(last(w).call().backend()).isEqualTo(Backend.CODEX);
        assertThat(last(w).call().arguments()).contains("a=b;c").doesNotContain("--yolo", "resume");
    }

    @ParameterizedTest
    @ValueSource(strings = {"strong", "strong=", "a=claude;A=codex", "a b=claude", "a=gpt"})
    void aBadProfileIsRefusedAtTheStart(String profiles) {
        w.env.put("AGENT_PROFILES", profiles);
        assertThatThrownBy(w::wiring).hasMessageContaining("AGENT_PROFILES");
    }

    @Test
    void anIssueWaitsForWhatBlocksItAndStartsWhenThatCloses() throws InterruptedException {
        w.env.putAll(Map.of("WATCH_INTERVAL", "1", "POLL_INTERVAL", "3600"));
        var linked = w.open("Linked", "backlog");
        var named = w.open("Named", "backlog");
        var issue = w.repo.openIssue(World.MAINTAINER, "Later", "Depends on #2, #3, #99");
        issue.blockedBy.add(linked.number);
        w.tick();
        assertThat(status(issue)).contains("Waits for #1, #2 to close");

        w.repo.setOpen(linked, false);
        w.poll();
        w.await("one is left", () -> status(issue).contains("Waits for #2 to close"));
        assertThat(w.runs).isEmpty();
        w.repo.setOpen(named, false);
        w.await("begun", () -> !w.runs.isEmpty());
    }

    @TestFactory
    Stream<DynamicTest> survivesAFaultAtAnyWrite() {
        return CrashSweep.of("blocked, stopped and restarted", world -> {
            var blocker = world.open("First", "backlog");
            world.env.put("DECOMPOSE", "off");
            world.script = run -> run.role().equals("review")
                    ? Reply.saying("Hm, take " + run.nth() + ".")
                    : Replies.report("Take " + run.nth() + ".")
                            .after(Replies.commit("take" + run.nth() + ".txt", "x\n", "feat: take " + run.nth()));
            var issue = world.repo.openIssue(World.MAINTAINER, "Second", "Depends on #1");
            world.until("waiting", () -> world.state(issue).has("blocked_by"));
            world.repo.setOpen(blocker, false);
            world.until("parked", () -> world.parked(issue));
            var first = world.pull(issue);
            world.reply(issue, STOP);
            world.until("stopped", () -> !world.said(issue, "Stopped").isEmpty());
            world.reply(issue, RESTART);
            world.until("parked anew", () -> world.pull(issue) != first && world.parked(issue));
            assertThat(first.open).isFalse();
            assertThat(world.repo.git.run("rev-list", "--count", "main.." + world.pull(issue).head))
                    .isEqualTo("1");
            assertThat(world.state(issue).path("agent_runs_used").asInt()).isEqualTo(world.runs.size());
        });
    }
}
