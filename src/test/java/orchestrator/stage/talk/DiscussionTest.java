package orchestrator.stage.talk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import orchestrator.event.Event;
import orchestrator.text.Json;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscussionTest {
    @AutoClose
    final World w = new World();

    @Test
    void roundsAnswerEveryReplyOnceAndSurviveAPauseAndALostCheckout() {
        var issue = w.open("Design the widget", "discussion");
        w.pin(issue, state -> state.put("awaiting_human", true).put("park_reason", "reviewer_usage_limit"));
        w.script = run -> {
            if (run.nth() == 1) {
                w.reply(issue, "A second thought.");
            }
            return null;
        };
        w.tick();
        assertThat(w.parkReason(issue)).isEqualTo("discussion_response");
        assertThat(Json.text(w.state(issue), "discussion_round_sha"))
                .isEqualTo(w.repo.tip("main").orElseThrow());

        Talks.pauseDuringNextRun(w, issue);
        Talks.loseCheckout(w);
        w.repo.commit("main", Map.of("new.txt", "new\n"), "feat: move on");
        w.tick(2);
        assertThat(w.runs).hasSize(3);
        assertThat(w.runs.get(2).prompt()).contains("A second thought.").doesNotContain("Please do it.");
        assertThat(w.runs.get(2).call().resumed()).contains(w.runs.get(0).call().session());
        assertThat(w.said(issue, "round 2")).isEmpty();

        w.pin(issue, state -> state.remove("discussion_session_id"));
        w.reply(issue, "Take the first.");
        w.tick();
        assertThat(w.runs.get(3).prompt()).contains("Please do it.", "(round 3)", "Take the first.");

        w.relabel(issue);
        w.tick();
        assertThat(w.pinned(issue)).hasSize(1);
        assertThat(issue.labels).isEmpty();

        w.relabel(issue, "discussion");
        w.repo.setOpen(issue, false);
        w.tick();
        assertThat(w.stage(issue)).isEqualTo("rejected");
        assertThat(w.worktree(issue)).exists();
        assertThat(w.emitted(Event.PrClosedWithoutMerge.class)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            discussion_dirty | touch stray.txt | git clean -fd
            discussion_commits | git commit -q --allow-empty -m stray | git reset --hard HEAD^
            discussion_unreadable_worktree | echo junk > $(git rev-parse --git-path index) | rm $(git rev-parse --git-path index); git reset
            """)
    void aReplyWaitsUnreadUntilTheCheckoutIsRepaired(String park, String damage, String repair) {
        var issue = Talks.whoseAgentRuns(w, "true");
        w.tick();
        Talks.checkout(w).run("-c", "alias.do=!" + damage, "do");
        w.reply(issue, "Take the first.");
        w.tick(2);
        assertThat(w.parkReason(issue)).isEqualTo(park);
        assertThat(w.said(issue, "untouched")).hasSize(1);

        Talks.checkout(w).run("-c", "alias.do=!" + repair, "do");
        w.tick();
        assertThat(w.runs).hasSize(2).last().matches(run -> run.prompt().contains("Take the first."));
    }

    @Test
    void changesThatADeadRoundLeftAreKeptForAPerson() {
        var issue = Talks.afterADeadRound(w, "touch stray.txt");
        w.tick();
        assertThat(w.parkReason(issue)).isEqualTo("discussion_stranded");
        assertThat(w.said(issue, "stray.txt")).hasSize(1);
        assertThat(w.runs).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            code.txt | touch code.txt && git add -A && git commit -qm code && git update-ref refs/remotes/origin/main HEAD && PLAN
            stray.txt | PLAN && git config status.showUntrackedFiles no && touch stray.txt
            detached | git checkout -q --detach && PLAN
            regular file | mkdir plans && ln -s ../README.md plans/issue-1.md && git add -A && git commit -qm plan
            README.md | mkdir plans && git mv README.md plans/issue-1.md && git commit -qm plan
            """)
    void aCommitThatIsNotThePlanAloneIsNeverPushed(String finding, String shell) {
        var issue = Talks.whoseAgentRuns(w, shell.replace("PLAN", Talks.WRITE_PLAN));
        w.tick();
        assertThat(w.parkReason(issue)).isEqualTo("discussion_plan_invalid");
        assertThat(w.said(issue, finding).get(0).body)
                .contains("reset --hard " + w.repo.tip("main").orElseThrow());
        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
    }

    @Test
    void aRoundThatTimesOutParksAndKeepsItsWorktree() {
        w.env.put("AGENT_TIMEOUT", "1");
        var issue = Talks.whoseAgentRuns(w, "touch notes.txt && tail -f /dev/null");
        w.tick();
        assertThat(w.parkReason(issue)).isEqualTo("discussion_timeout");
        assertThat(w.state(issue).path("discussion_round_open").asBoolean()).isFalse();
        assertThat(w.worktree(issue)).exists();
    }
}
