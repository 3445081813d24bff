package orchestrator.stage.late;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.event.LateEvent;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

class MeasurementTest {
    @Test
    void theCeilingItselfPassesAndWithTheSwitchOffNothingIsMeasured() {
        try (var s = LateStory.overPullRequest(new World())) {
            var w = s.w;
            w.env.put("MAX_ADDED_LINES", "3");
            s.untilStage("validating");
            assertThat(s.text("late_retired_cycle_id")).isEqualTo("1");
            w.env.put("DECOMPOSE", "off");
            w.tick();
            assertThat(w.files(s.pull().head)).contains("big.txt");
            assertThat(w.emitted(LateEvent.LateMeasurement.class))
                    .map(measured -> measured.cycle().additions())
                    .containsExactly(3);
        }
    }

    @Test
    void aBaseThatCannotBeFetchedParksAtTheFourthMissAndIsStillMeasured() {
        try (var s = LateStory.overPullRequest(new World())) {
            var w = s.w;
            var script = s.script;
            s.script = run -> {
                if (run.stage().equals("fixing")) {
                    w.repo.commit("main", Map.of("other.txt", "x\n"), "Move the base");
                    w.fail(Exchange::git, Fault.REFUSED);
                }
                return script.apply(run);
            };
            w.until("three misses", () -> s.text("late_measurement_miss_count").equals("3"));
            assertThat(w.parked(s.issue)).isFalse();
            w.tick(2);
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");
            assertThat(s.text("late_measurement_failure")).isEqualTo("base_unreadable");
            s.saidOnce("could not measure");
            assertThat(w.emitted(LateEvent.LateFailure.class)).hasSize(5);

            w.heal();
            w.env.put("DECOMPOSE", "off");
            s.untilStage("decomposing");
            assertThat(w.files(s.pull().head)).doesNotContain("big.txt");
            assertThat(w.ran("dev", "fixing")).hasSize(1);
        }
    }

    @Test
    void aCommitThatAppearsDuringAPushIsNotPublishedAndHoldsTheHandOver() {
        try (var s = LateStory.overPullRequest(new World())) {
            var w = s.w;
            w.env.put("MAX_ADDED_LINES", "100");
            s.untilStage("validating");
            w.before(
                    request -> request.git() && request.write(),
                    () -> s.checkout().run("commit", "--allow-empty", "-qm", "stray"));
            w.tick(2);
            assertThat(w.parkReason(s.issue)).isEqualTo("late_candidate_moved");
            assertThat(w.stage(s.issue)).isEqualTo("fixing");
            assertThat(s.checkout().run("rev-parse", "HEAD^")).isEqualTo(s.pull().head);
            s.saidOnce("no longer clean");

            s.checkout().run("reset", "--hard", "HEAD^");
            s.untilStage("validating");
            assertThat(s.text("review_round")).isEqualTo("1");
            assertThat(w.ran("dev", "fixing")).hasSize(1);
        }
    }

    @Test
    void aPersonsPushDuringARunIsNeitherMeasuredOverNorOverwritten() {
        try (var s = LateStory.overPullRequest(new World())) {
            var script = s.script;
            s.script = run -> {
                if (run.stage().equals("fixing")) {
                    s.w.repo.commit(s.pull().branch, Map.of("theirs.txt", "x\n"), "A person's commit");
                }
                return script.apply(run);
            };
            s.untilParked("late_measurement_failed");
            assertThat(s.w.files(s.pull().head)).contains("theirs.txt").doesNotContain("big.txt");
            assertThat(s.w.labelHistory(s.issue)).doesNotContain("decomposing");
        }
    }

    @Test
    void anExemptionThatNoOperatorGaveWaitsForOne() {
        try (var s = LateStory.beforePullRequest(new World())) {
            var w = s.w;
            s.untilStage("decomposing");
            var commit = s.text("late_candidate_sha");
            w.pin(s.issue, state -> {
                state.properties().removeIf(member -> member.getKey().startsWith("late_"));
                state.put("late_exempt_sha", commit);
            });
            w.relabel(s.issue, "workflow:implementing");
            s.untilParked("late_unauthorized_exemption");
            s.reply("/orchestrator authorize-oversized " + commit);
            s.untilStage("validating");
            assertThat(s.pull().head).isEqualTo(commit);
            assertThat(w.runs).hasSize(1);
        }
    }

    @Test
    void aPushThatTheOriginalDaemonOwedComesBeforeTheStage() {
        try (var s = new LateStory(new World())) {
            var w = s.w;
            s.untilStage("validating");
            var lease = s.pull().head;
            s.checkout().run("commit", "--amend", "-qm", "feat: reworded");
            var owed = s.checkout().run("rev-parse", "HEAD");
            s.checkout().run("reset", "--hard", lease);
            w.pin(s.issue, state -> state.put("late_approved_sha", owed).put("late_approved_lease", lease));
            w.tick(2);
            s.saidOnce("is still to be pushed");
            assertThat(w.runs).hasSize(1);

            s.checkout().run("reset", "--hard", owed);
            w.before(
                    request -> request.git() && request.write(),
                    () -> assertThat(w.runs).hasSize(1));
            w.tick();
            assertThat(w.repo.git.run("log", "--format=%s", s.pull().head)).contains("reworded");
            assertThat(s.text("late_approved_sha")).isEmpty();
        }
    }
}
