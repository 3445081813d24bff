package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import orchestrator.demo.ScriptedAgents;
import orchestrator.event.Event;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class BaseJourneysTest {
    private interface Journey extends BiConsumer<World, Runnable> {}

    private record Point(String command, int nth) {}

    @TestFactory
    Stream<DynamicTest> aRebaseSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("rebase", w -> rebase(w, () -> {}));
    }

    @TestFactory
    Stream<DynamicTest> aConflictSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("conflict", w -> conflict(w, () -> {}));
    }

    @TestFactory
    Stream<DynamicTest> aRebaseSurvivesADeathAfterAnyGitCommand() {
        return dyingInGit(BaseJourneysTest::rebase, new Point("push", 1));
    }

    @TestFactory
    Stream<DynamicTest> aConflictSurvivesADeathAfterAnyGitCommand() {
        return dyingInGit(BaseJourneysTest::conflict, new Point("rebase", 3));
    }

    private static void rebase(World w, Runnable betweenTicks) {
        var pr = new OpenPullRequest(w, "in_review");
        pr.moveBase();
        untilReviewed(pr, betweenTicks);

        assertThat(w.runs)
                .map(AgentRun::toString)
                .containsExactly("dev/validating#1", "review/validating#1", "review/validating#1");
        assertThat(w.said(pr.pull, "Rebased onto")).hasSize(1);
        assertThat(w.emitted(Event.BaseRebased.class).size()).isLessThan(2);
    }

    private static void conflict(World w, Runnable betweenTicks) {
        var pr = new OpenPullRequest(w, "in_review");
        pr.moveBaseIntoConflict();
        untilReviewed(pr, betweenTicks);

        assertThat(w.runs)
                .map(AgentRun::toString)
                .containsExactly(
                        "dev/resolving_conflict#1", "dev/validating#1", "review/validating#1", "review/validating#1");
        assertThat(w.repo.git.run("show", pr.pull.head + ":shared.txt")).isEqualTo("both");
        assertThat(pr.pinned("conflict_round").asInt()).isEqualTo(1);
        assertThat(pr.outcomes()).isSubsetOf("entered", "agent_resolved").doesNotHaveDuplicates();
    }

    /** The reviewer gives no verdict in either of its turns, which ends the journey in a state that no further tick changes. */
    private static void untilReviewed(OpenPullRequest pr, Runnable betweenTicks) {
        pr.w.script = run -> run.role().equals("review") ? ScriptedAgents.Reply.saying("I cannot tell.") : null;
        pr.w.until("reviewed on the new base", () -> {
            betweenTicks.run();
            return !pr.w.said(pr.issue, "@maintainer").isEmpty();
        });
        assertThat(pr.w.ran("review"))
                .first()
                .satisfies(run -> assertThat(run.prompt()).contains(pr.pull.head));
        assertThat(pr.onBase()).isTrue();
        assertThat(pr.w.duplicates()).isEmpty();
        assertThat(pr.sh("git status --short; git rev-parse HEAD " + pr.pull.branch))
                .isEqualTo(pr.pull.head + "\n" + pr.pull.head);
    }

    private static Stream<DynamicTest> dyingInGit(Journey journey, Point sample) {
        return (System.getProperty("allPoints") == null ? Stream.of(sample) : everyPoint(journey))
                .map(point -> DynamicTest.dynamicTest("after " + point, () -> {
                    try (var w = new World()) {
                        var git = new WatchedGit(w, point.command, point.nth);
                        journey.accept(w, git::revive);
                        assertThat(git.died()).isTrue();
                    }
                }));
    }

    private static Stream<Point> everyPoint(Journey journey) {
        try (var w = new World()) {
            var git = new WatchedGit(w);
            journey.accept(w, () -> {});
            var seen = new HashMap<String, Integer>();
            return git.commands().stream().map(command -> new Point(command, seen.merge(command, 1, Integer::sum)));
        }
    }
}
