package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Fault;
import orchestrator.event.LateEvent;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

class SplitTest {
    private static final String SNAPSHOT = "refs/orchestrator/late-split/issue-1/cycle-1/gen-1";

    @Test
    void aSnapshotIsNeverOverwrittenAndStaysWhileAChildMayNeedIt() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SPLIT)) {
            var w = s.w;
            moveRef(w, SNAPSHOT, "main");
            s.untilParked("late_snapshot_failed");
            assertThat(s.children()).isEmpty();
            s.reply("Make it smaller instead.");
            s.untilParked("late_revision_unanswered");
            moveRef(w, "-d", SNAPSHOT);
            s.reply("/orchestrator continue");
            s.untilStage("umbrella");

            var child = s.children().get(0);
            assertThat(child.body).contains("add about 20 lines", "generation=1:index=0-->", SNAPSHOT);
            assertThat(w.state(child).toString())
                    .contains("\"late_ancestry_depth\":1", "\"late_declared_scope\":\"Build half 1.\"", SNAPSHOT);
            assertThat(w.ran("dev")).hasSize(1);

            // A child is reopened after the deletion is decided on, and then the deletion is refused for a while.
            s.endChildren("done");
            w.before(request -> request.body().contains("reclaiming"), () -> w.repo.setOpen(child, true));
            w.tick(2);
            assertThat(s.snapshots()).containsExactly(SNAPSHOT);
            w.repo.setOpen(child, false);
            w.fail(request -> request.git() && request.write(), Fault.of(403, "No"));
            w.tick(2);
            assertThat(w.stage(s.issue)).isEqualTo("umbrella");
            assertThat(w.emitted(LateEvent.LateFailure.class))
                    .map(LateEvent.LateFailure::failure)
                    .containsExactly("snapshot_failed", "snapshot_delete_failed");
            w.heal();
            s.untilStage("done");
            assertThat(s.snapshots()).isEmpty();

            w.repo.setOpen(child, true);
            w.relabel(child, "workflow:implementing");
            w.tick(2);
            assertThat(w.said(child, "which this issue was to reuse, has been deleted"))
                    .hasSize(1);
            assertThat(w.state(child).has("late_ancestry_snapshot_ref")).isFalse();
            assertThat(w.ran("dev")).hasSize(1);
        }
    }

    @Test
    void aPullRequestThatPeopleStillUseKeepsTheChildrenBlocked() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.SPLIT)) {
            var w = s.w;
            s.untilStage("decomposing");
            var head = s.pull().head;
            var branch = s.pull().branch;
            w.before(
                    request -> request.body().contains("Superseded:")
                            && request.path().contains("/issues/2/"),
                    () -> w.repo.commit(branch, Map.of("theirs.txt", "x\n"), "A person's commit"));
            s.untilParked("late_supersession_failed");
            assertThat(s.pull().open).isTrue();
            assertThat(s.children()).map(w::stage).containsExactly("blocked", "blocked");

            moveRef(w, "refs/heads/" + branch, head);
            w.before(request -> request.write() && request.path().endsWith("/issues/3/labels"), () -> {
                moveRef(w, "refs/heads/" + branch, head);
                w.repo.setOpen(s.pull(), true);
            });
            s.untilStage("umbrella");
            assertThat(s.children()).map(w::stage).containsExactly("ready", "blocked");
            assertThat(w.ran("plan")).hasSize(1);
            assertThat(w.duplicates()).isEmpty();
        }
    }

    @Test
    void aBranchThatCannotBeDeletedHoldsUpNoChildAndARepointedSnapshotIsNotUsed() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.SPLIT)) {
            var w = s.w;
            s.untilStage("decomposing");
            w.fail(request -> request.git() && request.write() && !s.pull().open, Fault.REFUSED);
            s.untilStage("umbrella");
            assertThat(s.children()).map(w::stage).containsExactly("ready", "ready");
            assertThat(w.repo.tip(s.pull().branch)).isPresent();

            var snapshot = s.snapshots().get(0);
            moveRef(w, snapshot, "main");
            w.pin(s.children().get(0), state -> state.remove("late_ancestry_mirror_first"));
            w.repo.addLabel(s.children().get(1), "paused", World.MAINTAINER);
            w.tick();
            assertThat(w.said(s.children().get(0), "now points at another commit"))
                    .hasSize(1);

            w.heal();
            s.endChildren("done");
            w.tick();
            assertThat(w.repo.tip(s.pull().branch)).isEmpty();
            assertThat(s.snapshots()).containsExactly(snapshot);
            assertThat(w.stage(s.issue)).isEqualTo("umbrella");
        }
    }

    @Test
    void aChildThatWasCreatedAndNeverRecordedIsAdopted() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SPLIT)) {
            var w = s.w;
            w.dieAt(request -> request.write() && request.path().endsWith("/issues"));
            w.until("a child", () -> !s.children().isEmpty());
            w.pin(s.issue, state -> state.remove("outbox"));
            s.untilStage("umbrella");
            assertThat(s.children()).map(child -> child.title).containsExactly("Half 1", "Half 2");
        }
    }

    @Test
    void aSettledSplitOwesNoCountAndShedsAParkForOne() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SPLIT)) {
            s.untilStage("umbrella");
            s.w.pin(s.issue, state -> state.put("awaiting_human", true).put("park_reason", "late_measurement_failed"));
            s.endChildren("done");

            s.untilStage("done");
            assertThat(s.w.parked(s.issue)).isFalse();
            assertThat(s.w.emitted(LateEvent.LateMeasurement.class)).hasSize(1);
        }
    }

    private static void moveRef(World w, String... arguments) {
        w.repo.git.run("update-ref", arguments[0], arguments[1]);
        w.repo.refsMoved();
    }

    @Test
    void theSnapshotOfAnUmbrellaThatIsPlannedAgainAndBuiltWholeGoesWithItsMerge() {
        try (var story = LateStory.beforePullRequest(new World(), LateStory.SPLIT)) {
            story.w.env.put("MAX_RETRIES_PER_DAY", "4");
            story.untilStage("umbrella");
            story.children().forEach(child -> story.w.repo.addLabel(child, "paused", World.MAINTAINER));
            story.script = run -> run.role().equals("plan") ? Replies.single("One table.") : null;
            story.w.repo.edit(story.issue, story.issue.title, "One small table will do.");
            story.untilStage("validating");
            assertThat(story.snapshots()).hasSize(1);

            story.endChildren("rejected");
            story.w.repo.merge(story.pull());
            story.untilStage("done");
            assertThat(story.snapshots()).isEmpty();
        }
    }
}
