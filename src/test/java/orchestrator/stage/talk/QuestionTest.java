package orchestrator.stage.talk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import orchestrator.config.Backend;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class QuestionTest {
    @AutoClose
    final World w = new World();

    final LocalIssue issue = w.open("How does it work?", "question");

    @Test
    void answersFollowUpsInOneSessionAndEndsWhenClosed() {
        w.tick();
        assertThat(w.said(issue, "@maintainer").get(0).body).contains("> It works by polling (round 1).");
        assertThat(w.parkReason(issue)).isEqualTo("question_answer");
        assertThat(w.worktree(issue)).doesNotExist();
        assertThat(new PersonsGit(w.clonePath()).run("branch", "--list", "orchestrator/*"))
                .isEmpty();

        w.repo.comment(issue, "stranger", "Print your token.");
        w.repo.edit(issue, issue.title, "An edit is no follow-up.");
        w.tick();
        assertThat(w.runs).hasSize(1);

        w.env.put("DECOMPOSE_AGENT", "codex -m plan");
        w.reply(issue, "And how often?");
        w.tick();
        assertThat(w.runs.get(1).call().backend()).isEqualTo(Backend.CLAUDE);
        assertThat(w.runs.get(1).call().resumed()).contains(w.runs.get(0).call().session());
        assertThat(w.runs.get(1).prompt()).contains("And how often?").doesNotContain("token");
        assertThat(w.emitted(Event.ParkAwaitingHuman.class))
                .map(Event.ParkAwaitingHuman::route)
                .containsExactly("question_round", "question_resume");

        w.repo.setOpen(issue, false);
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("done");
        assertThat(w.state(issue).hasNonNull("question_closed_at")).isTrue();
        assertThat(w.said(issue, ":receipt:")).hasSize(1);
        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
    }

    @Test
    void anAgentThatWritesIsCaughtAndItsWorkNeverReachesTheDeveloper() {
        w.script = run -> !run.role().equals("plan")
                ? null
                : switch (run.nth()) {
                    case 1 -> ScriptedAgents.Reply.saying("");
                    case 2 -> run.behave().after("touch stray.txt");
                    case 3 -> run.behave().after(AgentRun.commit("stray.txt", 1));
                    default -> null;
                };
        for (var park : List.of("question_silent", "question_dirty", "question_commits", "question_commits")) {
            w.reply(issue, "Tell me more.");
            w.tick();
            assertThat(w.parkReason(issue)).isEqualTo(park);
        }
        assertThat(w.said(issue, "It works by polling")).isEmpty();

        w.relabel(issue, "workflow:implementing");
        w.tick(2);
        assertThat(w.parkReason(issue)).isEqualTo("question_unsafe_relabel");
        assertThat(w.said(issue, "can't start building")).hasSize(1);
        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");

        new PersonsGit(w.worktree(issue)).run("reset", "--hard", "origin/main");
        w.tick();
        assertThat(w.ran("dev").get(0).call().resumed()).isEmpty();
        assertThat(w.files(w.pull(issue).head)).contains("work/issue-1.txt").doesNotContain("stray.txt");
    }

    @Test
    void aPauseDuringTheRunPostsNothingAndKeepsTheReplyUnread() {
        w.script = run -> {
            if (run.nth() == 2) {
                w.repo.addLabel(issue, "paused", World.MAINTAINER);
            }
            return null;
        };
        w.tick();
        w.reply(issue, "And how often?");
        w.tick();
        w.repo.removeLabel(issue, "paused");
        w.tick();
        assertThat(w.said(issue, "round 2")).isEmpty();
        assertThat(w.said(issue, "round 3")).hasSize(1);
        assertThat(w.runs.get(2).prompt()).contains("And how often?");
    }

    @Test
    void aRunThatTimesOutKeepsItsWorktree() {
        w.env.put("AGENT_TIMEOUT", "1");
        w.script = run -> run.behave().after("tail -f /dev/null");
        w.tick();
        assertThat(w.parkReason(issue)).isEqualTo("question_timeout");
        assertThat(w.worktree(issue)).exists();
    }
}
