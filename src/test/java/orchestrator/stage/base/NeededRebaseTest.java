package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** A moving base under the default setting. */
class NeededRebaseTest {
    private static final String REBASE = "/orchestrator rebase";

    @AutoClose
    private final World w = new World();

    @Test
    void aWaitingPullRequestIsLeftAloneUntilSomeoneAsksAndThenKeepsItsPing() {
        var issue = w.deliver();
        var pull = w.pull(issue);
        var head = pull.head;
        moveBase(w, "other.txt");
        w.tick(2);
        assertThat(pull.head).isEqualTo(head);

        w.reply(pull, "`/orchestrator Rebase`\r\n");
        w.tick(2);

        assertThat(w.files(pull.branch)).contains("other.txt");
        assertThat(w.ready(issue)).isTrue();
        assertThat(w.runs).hasSize(4);
        assertThat(w.said(issue, "@" + World.MAINTAINER)).hasSize(1);

        w.reply(issue, REBASE);
        w.tick(2);

        assertThat(w.said(issue, "already up to date")).hasSize(1);
        assertThat(w.runs).hasSize(4);
    }

    @Test
    void whereBranchesMustBeCurrentOnlyTheOldestAndTheApprovedComeForward() {
        w.env.put("MAX_PARALLEL_ISSUES_PER_REPO", "3");
        var issues = List.of(w.open("Oldest"), w.open("Waiting"), w.open("Approved"));
        w.until("all ready", () -> issues.stream().allMatch(w::ready));
        w.repo.review(w.pull(issues.get(2)), World.MAINTAINER, "APPROVED", "");
        w.repo.protection.mustBeCurrent = true;

        moveBase(w, "other.txt");
        w.tick(3);

        assertThat(issues)
                .map(issue -> w.files(w.pull(issue).branch).contains("other.txt"))
                .containsExactly(true, false, true);

        w.repo.merge(w.pull(issues.get(0)));
        w.until(
                "the next comes forward",
                () -> w.files(w.pull(issues.get(1)).branch).contains("other.txt"));

        assertThat(w.runs).hasSize(12);
        assertThat(issues)
                .allSatisfy(issue ->
                        assertThat(w.said(issue, "@" + World.MAINTAINER)).hasSize(1));
    }

    @Test
    void theDeveloperStartsOnTheNewBaseAndTheReviewersFindingsStillStand() {
        w.script = run -> {
            if (run.is("review", "validating", 1)) {
                moveBase(w, "other.txt");
                return run.verdict("CHANGES_REQUESTED", "Name it better.");
            }
            return run.stage().equals("fixing")
                    ? Replies.report("Named.").after("test -f other.txt && " + AgentRun.commit("fix.txt", 1))
                    : null;
        };

        var issue = w.deliver();

        assertThat(w.ran("dev", "fixing"))
                .singleElement()
                .satisfies(run -> assertThat(run.prompt()).contains("Name it better."));
        assertThat(w.files(w.pull(issue).branch)).contains("other.txt", "fix.txt");
        assertThat(w.runs).hasSize(6);
    }

    @Test
    void aConflictIsResolvedAndReviewedAgain() {
        w.script = run -> run.stage().equals("implementing")
                ? Replies.report("Mine.").after(Replies.commit("shared.txt", "mine\n", "feat: mine"))
                : null;
        var issue = w.deliver();

        moveBase(w, "shared.txt");
        w.until("ready again", () -> w.ran("review").size() == 2 && w.ready(issue));

        assertThat(w.ran("dev", "resolving_conflict")).hasSize(1);
        assertThat(w.said(issue, "cannot be merged")).isEmpty();
    }

    @Test
    void aCleanRebaseThatChangesThePatchIsReviewedAgain() {
        w.script = run -> run.stage().equals("implementing")
                ? Replies.report("Two files.")
                        .after("echo new > same.txt && git add same.txt && " + AgentRun.commit("own.txt", 1))
                : null;
        var issue = w.deliver();

        moveBase(w, "same.txt");
        w.reply(issue, REBASE);
        w.until("ready again", () -> w.ran("review").size() == 2 && w.ready(issue));

        assertThat(w.files(w.pull(issue).branch)).contains("same.txt", "own.txt");
    }

    @Test
    void aPersonsPushGetsItsReviewThoughItIsRebasedFirst() {
        var issue = w.deliver();
        w.repo.commit(w.pull(issue).branch, Map.of("human.txt", "mine\n"), "fix: by hand");
        moveBase(w, "other.txt");

        w.reply(issue, REBASE);
        w.until("ready again", () -> w.ran("review").size() == 2 && w.ready(issue));

        assertThat(w.files(w.pull(issue).branch)).contains("human.txt", "other.txt");
    }

    @TestFactory
    Stream<DynamicTest> aRequiredRebaseSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("required rebase", world -> {
            world.repo.protection.mustBeCurrent = true;
            var issue = world.deliver();
            moveBase(world, "other.txt");
            world.until(
                    "ready on the new base",
                    () -> world.ready(issue)
                            && world.files(world.pull(issue).branch).contains("other.txt"));
            CrashSweep.mergeUntilDone(world, issue);

            assertThat(world.runs).hasSize(4);
            assertThat(world.said(issue, "@" + World.MAINTAINER)).hasSize(1);
        });
    }

    private static void moveBase(World world, String file) {
        world.repo.commit(world.repo.base, Map.of(file, "new\n"), "feat: something else");
    }
}
