package orchestrator.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeoplesCommitsTest {
    @AutoClose
    private final World w = new World();

    PeoplesCommitsTest() {
        w.env.put("DECOMPOSE", "off");
    }

    @ParameterizedTest(name = "already squashed: {0}")
    @ValueSource(booleans = {false, true})
    void anAgentsResetParksAndNamesTheCommitUntilItIsBack(boolean squashed) {
        var issue = w.deliver();
        var pull = w.pull(issue);
        var theirs = suggest(pull);
        if (squashed) {
            untilPinged(issue);
        }
        var before = pull.head;
        w.script = run -> run.is("dev", "fixing", 1)
                ? Replies.report("Redone.")
                        .after("git reset -q --hard origin/main && " + AgentRun.commit("again.txt", 1))
                : run.is("dev", "fixing", 2) ? Replies.report("Restored.").after("git rebase -q " + before) : null;

        w.reply(pull, "Try a simpler design.");
        w.until("parked", () -> !w.said(issue, "would drop").isEmpty());
        w.tick();

        assertThat(pull.head).isEqualTo(before);
        assertThat(w.said(issue, "would drop")).singleElement().matches(notice -> notice.body.contains(theirs));

        w.reply(issue, "Keep my commit.");
        w.until("pushed", () -> !pull.head.equals(before));
        untilPinged(issue);
        assertThat(w.files(pull.head)).contains("human.txt", "again.txt");
    }

    @Test
    void aConflictInAPersonsCommitIsResolvedWithNoPark() {
        var issue = w.deliver();
        var pull = w.pull(issue);
        w.repo.commit(pull.branch, Map.of("shared.txt", "mine\n"), "fix: by hand");
        w.repo.commit("main", Map.of("shared.txt", "theirs\n"), "feat: theirs");

        untilPinged(issue);

        assertThat(w.repo.git.run("show", pull.head + ":shared.txt")).isEqualTo("both");
    }

    @Test
    void anAgentMaySquashAPersonsCommitIntoNewWork() {
        var issue = w.deliver();
        var pull = w.pull(issue);
        suggest(pull);
        w.script = run -> run.stage().equals("fixing")
                ? Replies.report("Redone.")
                        .after("git reset -q --soft origin/main && " + AgentRun.commit("again.txt", 1))
                : null;

        w.reply(pull, "Make it one commit, and add another file.");
        untilPinged(issue);

        assertThat(w.files(pull.head)).contains("human.txt", "again.txt");
    }

    @ParameterizedTest(name = "the base moves after {0} ticks")
    @ValueSource(ints = {0, 2, 4})
    void aCommittedSuggestionIsReviewedAndPingedWithNoPark(int ticks) {
        w.env.put("BASE_REFRESH", "always");
        var issue = w.deliver();
        var pull = w.pull(issue);

        suggest(pull);
        w.tick(ticks);
        w.repo.commit("main", Map.of("other.txt", "x\n"), "feat: other");
        w.tick();
        untilPinged(issue);

        assertThat(w.files(pull.head)).contains("human.txt", "other.txt");
        assertThat(w.said(issue, "@maintainer")).allMatch(comment -> comment.body.contains(":bell:"));
    }

    @ParameterizedTest(name = "during the run in {0}")
    @ValueSource(strings = {"validating", "documenting"})
    void soIsOneThatIsCommittedWhileAnAgentRuns(String stage) {
        w.script = run -> {
            if (run.stage().equals(stage)
                    && !w.files(w.repo.pulls().get(0).head).contains("human.txt")) {
                suggest(w.repo.pulls().get(0));
            }
            return null;
        };
        var issue = w.open("Add the widget");

        untilPinged(issue);

        assertThat(w.files(w.pull(issue).head)).contains("human.txt");
        assertThat(w.said(issue, "@maintainer")).hasSize(1);
    }

    @ParameterizedTest(name = "the base moves on: {0}")
    @ValueSource(booleans = {false, true})
    void aCommitThatWasForcedOffTheBaseLeavesThePullRequestToo(boolean movesOn) {
        var forceOff = leak();
        var issue = w.deliver();
        if (movesOn) {
            // Nor does it take a host that saw the old base.
            var clone = new PersonsGit(w.clonePath());
            clone.run("for-each-ref", "--format=%(refname)", "refs/orchestrator/")
                    .lines()
                    .forEach(ref -> clone.run("update-ref", "-d", ref));
        }

        forceOff.run();
        if (movesOn) {
            w.repo.commit("main", Map.of("other.txt", "x\n"), "feat: other");
        }
        w.tick();
        w.tick(2);
        assertThat(w.ready(issue)).isTrue();

        assertThat(w.files(w.pull(issue).head)).contains("work/issue-1.txt").doesNotContain("secret.txt");
    }

    @Test
    void oneThatIsForcedOffWhileTheDeveloperWorksIsNotPushed() {
        var forceOff = leak();
        w.script = run -> {
            forceOff.run();
            return null;
        };
        var issue = w.open("Add the widget");

        w.tick();

        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
        assertThat(w.said(issue, "chore: oops")).hasSize(1);

        w.script = run -> run.stage().equals("implementing")
                ? Replies.report("Rebased.")
                        .after("git cat-file -e HEAD:secret.txt && git rebase -q --onto origin/main HEAD~1; true")
                : null;
        w.reply(issue, "Rebase without it.");
        untilPinged(issue);
        assertThat(w.files(w.pull(issue).head)).contains("work/issue-1.txt").doesNotContain("secret.txt");
    }

    @Test
    void aRetargetedPullRequestIsLeftAloneUntilItIsAimedBack() {
        var issue = w.deliver();
        var pull = w.pull(issue);
        var head = pull.head;
        w.repo.commit("release", Map.of("version.txt", "1\n"), "chore: release");

        w.repo.retarget(pull, "release");
        w.repo.commit("main", Map.of("other.txt", "x\n"), "feat: other");
        w.reply(pull, "Rename it.");
        w.tick(2);

        assertThat(pull.head).isEqualTo(head);
        assertThat(w.said(issue, "now targets `release`")).hasSize(1);

        w.repo.retarget(pull, "main");
        w.until("the feedback is read", () -> !w.ran("dev", "fixing").isEmpty());
        assertThat(w.ran("dev", "fixing").get(0).prompt()).contains("Rename it.");
    }

    /** Commits a secret to the base. The result forces it off again. */
    private Runnable leak() {
        var start = w.repo.tip("main").orElseThrow();
        w.repo.commit("main", Map.of("secret.txt", "oops\n"), "chore: oops");
        return () -> {
            w.repo.git.run("update-ref", "refs/heads/main", start);
            w.repo.refsMoved();
        };
    }

    private String suggest(LocalIssue pull) {
        return w.repo.commit(pull.branch, Map.of("human.txt", "mine\n"), "Apply suggestions from code review");
    }

    private void untilPinged(LocalIssue issue) {
        w.until(
                "pinged at its head",
                () -> w.pull(issue) != null
                        && w.said(issue, ":bell:").stream().anyMatch(ping -> ping.body.contains(w.pull(issue).head)));
    }
}
