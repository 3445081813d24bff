package orchestrator.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class StraightRoadTest {
    @Test
    void anIssueBecomesAMergedPullRequest() {
        try (var w = new World()) {
            var issue = w.repo.openIssue(World.MAINTAINER, "Add the widget", "It should be blue.", "bug");
            w.until("ready", () -> w.ready(issue));

            var pull = w.pull(issue);
            assertThat(w.labelHistory(issue))
                    .containsExactly(
                            "bug", "decomposing", "ready", "implementing", "validating", "documenting", "in_review");
            assertThat(w.runs)
                    .map(AgentRun::toString)
                    .containsExactly(
                            "plan/decomposing#1", "dev/implementing#1", "review/validating#1", "dev/documenting#1");
            assertThat(w.runs)
                    .allSatisfy(run -> assertThat(run.prompt())
                            .contains("It should be blue.")
                            .doesNotContain("{{"));
            assertThat(w.runs.get(3).call().resumed())
                    .contains(w.runs.get(1).call().session());
            assertThat(pull.body).startsWith("Resolves #1\n");
            assertThat(w.repo.git.run("log", "--format=%s by %an", "main.." + pull.head))
                    .isEqualTo("feat: add the work (#2) by chipping-orchestrator");
            assertThat(w.said(issue, ":bell: @maintainer")).hasSize(1);

            w.repo.merge(pull);
            w.tick();

            assertThat(issue.labels).containsExactly("bug", "done");
            assertThat(w.said(issue, ":receipt: this issue: 4 agent runs · 6,000 tokens"))
                    .hasSize(1);
            assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
            assertThat(w.worktree(issue)).doesNotExist();
        }
    }

    @Test
    void aPauseThatComesWhileTheOldLabelIsRemovedCostsNoRun() {
        try (var w = new World()) {
            var issue = w.open("Add the widget");
            w.before(
                    request ->
                            request.method().equals("DELETE") && request.path().endsWith("ready"),
                    () -> w.repo.addLabel(issue, "paused", World.MAINTAINER));

            w.tick(3);

            assertThat(issue.labels).containsExactlyInAnyOrder("workflow:implementing", "paused");
            assertThat(w.ran("dev")).isEmpty();
        }
    }

    @Test
    void aPollingDaemonTakesEachStepAtOnceAndSeesTheMerge() throws InterruptedException {
        try (var w = new World()) {
            w.env.putAll(Map.of("WATCH_INTERVAL", "1", "POLL_INTERVAL", "3600"));
            var issue = w.open("Add the widget");
            w.poll();
            w.await("ready", () -> w.ready(issue));
            w.repo.merge(w.pull(issue));
            w.await("done", () -> w.stage(issue).equals("done"));

            assertThat(w.runs).hasSize(4);
            assertThat(w.duplicates()).isEmpty();
        }
    }

    @TestFactory
    Stream<DynamicTest> survivesAFaultAtAnyWrite() {
        return CrashSweep.of("straight road", w -> CrashSweep.mergeUntilDone(w, w.open("Add the widget")));
    }
}
