package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.event.LateEvent;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

/** Every stage that pushes is held at the gate, and carries on where it was once an operator agrees. */
class HoldsTest {
    @Test
    void aFirstPushIsHeldAndItsExemptionFollowsASquashAndARebase() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SINGLE)) {
            var w = s.w;
            s.untilParked("late_single_decision");
            var commit = s.text("late_candidate_sha");
            assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
            assertThat(w.ran("plan").get(0).prompt())
                    .contains("..." + commit, "adds 60 lines")
                    .doesNotContain("{{");
            s.saidOnce("One generator wrote it.");

            w.repo.comment(s.issue, "stranger", "/orchestrator authorize-oversized " + commit);
            s.reply("/orchestrator authorize-oversized " + commit.substring(0, 12));
            w.relabel(s.issue, "workflow:implementing");
            w.tick(3);
            s.saidOnce("put `workflow:decomposing` back");
            s.saidOnce("authorize-oversized-refused");
            assertThat(w.repo.pulls()).isEmpty();

            s.authorize();
            s.untilStage("validating");
            w.dieAt(request -> request.git() && request.write());
            s.untilReady();
            s.saidOnce("reason for not splitting it:\n\n```text\nOne table.");
            w.env.put("BASE_REFRESH", "always");
            w.repo.commit("main", Map.of("other.txt", "x\n"), "Move the base");
            w.tick();

            assertThat(w.files(s.pull().head)).contains("other.txt", "big.txt");
            assertThat(s.text("late_exempt_sha")).isEqualTo(s.pull().head);
            assertThat(w.emitted(LateEvent.LateTransfer.class))
                    .map(LateEvent.LateTransfer::rewriteKind)
                    .containsExactly("squash", "auto_clean_rebase");
            assertThat(w.emitted(LateEvent.LateMeasurement.class)).hasSize(1);
            assertThat(w.ran("dev", "implementing")).hasSize(1);

            w.repo.commit("main", Map.of("another.txt", "x\n"), "Move the base again");
            w.relabel(s.issue, "workflow:resolving_conflict");
            s.untilReady();
            assertThat(w.emitted(LateEvent.LateTransfer.class).get(2).rewriteKind())
                    .isEqualTo("conflict_rebase");
            assertThat(w.ran("plan")).hasSize(1);

            // One more line is another change.
            s.ruled(LateStory.SINGLE).reply("Please add a line.");
            w.env.put("IN_REVIEW_DEBOUNCE_SECONDS", "0");
            heldThenReady(s, "fixing");
        }
    }

    @Test
    void anAnswerToAnEditIsHeld() {
        try (var s = new LateStory(new World()).ruled(LateStory.SINGLE)) {
            s.script = run -> run.is("dev", "in_review", 1) ? LateStory.big() : null;
            s.untilReady();
            s.w.repo.edit(s.issue, s.issue.title, "With the whole table.");
            heldThenReady(s, "in_review");
        }
    }

    @Test
    void aDocsCommitIsHeldAndNotWrittenAgain() {
        try (var s = new LateStory(new World()).ruled(LateStory.SINGLE)) {
            s.script = run -> run.stage().equals("documenting")
                    ? Reply.saying("Documented.").after(AgentRun.commit("docs.md", 60))
                    : null;
            heldThenReady(s, "documenting");
            assertThat(s.w.ran("dev", "documenting")).hasSize(1);
            assertThat(s.w.ran("review")).hasSize(1);
        }
    }

    @Test
    void aSquashIsHeld() {
        try (var s = new LateStory(new World()).ruled(LateStory.SINGLE)) {
            s.untilStage("validating");
            s.w.env.put("MAX_ADDED_LINES", "2");
            heldThenReady(s, "validating");
            assertThat(s.w.ran("review")).hasSize(1);
        }
    }

    @Test
    void aRebaseOntoTheBaseIsHeld() {
        try (var s = new LateStory(new World()).ruled(LateStory.SINGLE)) {
            s.untilStage("documenting");
            s.w.env.put("MAX_ADDED_LINES", "2");
            s.w.env.put("BASE_REFRESH", "always");
            s.w.repo.commit("main", Map.of("other.txt", "x\n"), "Move the base");
            heldThenReady(s, "documenting");
            assertThat(s.w.files(s.pull().head)).contains("other.txt");
            assertThat(s.w.labelHistory(s.issue)).containsSequence("decomposing", "validating");
        }
    }

    @Test
    void anAuthorizedRebaseWaitsForRoomToNoteThatItNeedsAReport() {
        try (var s = new LateStory(new World()).ruled(LateStory.SINGLE)) {
            var w = s.w;
            s.untilStage("validating");
            var head = s.pull().head;
            w.env.put("MAX_ADDED_LINES", "2");
            w.env.put("BASE_REFRESH", "always");
            w.repo.commit("main", Map.of("other.txt", "x\n"), "Move the base");
            var commit = s.authorize();
            var stray = w.worktree(s.issue).resolve("stray.txt");
            Disk.write(stray, "x\n");
            s.untilParked("late_pr_unreconciled");
            Disk.delete(stray);
            w.fillPinned(s.issue, 285);
            w.tick(2);

            assertThat(w.parkReason(s.issue)).isEqualTo("late_pr_unreconciled");
            assertThat(s.pull().head).isEqualTo(head);
            w.pin(s.issue, state -> state.remove("filler"));
            s.untilStage("validating");
            assertThat(s.pull().head).isEqualTo(commit);
            assertThat(w.state(s.issue).has("developer_report_rewrite_debt")).isTrue();
        }
    }

    @Test
    void aConflictResolutionIsHeldAndCountedOnce() {
        try (var s = new LateStory(new World()).ruled(LateStory.SINGLE)) {
            s.script = run -> run.stage().equals("implementing")
                    ? Replies.report("Changed it.").after(Replies.commit("shared.txt", "ours\n", "feat: ours"))
                    : run.stage().equals("resolving_conflict")
                            ? Reply.saying("Resolved.")
                                    .after("seq 60 > shared.txt && git add -A && GIT_EDITOR=true git rebase --continue")
                            : null;
            s.untilStage("validating");
            s.w.repo.commit("main", Map.of("shared.txt", "theirs\n"), "Move the base");
            heldThenReady(s, "resolving_conflict");
            assertThat(s.text("conflict_round")).isEqualTo("1");
        }
    }

    @Test
    void anAuthorizedCommitIsNeverPushedOverAPersonsOrFromAMovedCheckout() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.SINGLE, LateStory.SINGLE)) {
            var w = s.w;
            s.authorize();
            Disk.write(w.worktree(s.issue).resolve("stray.txt"), "x\n");
            s.untilParked("late_pr_unreconciled");
            s.saidOnce("checkout is no longer clean");

            var theirs = w.repo.commit(s.pull().branch, Map.of("theirs.txt", "x\n"), "A person's commit");
            Disk.delete(w.worktree(s.issue).resolve("stray.txt"));
            w.tick();
            assertThat(s.pull().head).isEqualTo(theirs);
            assertThat(w.stage(s.issue)).isEqualTo("decomposing");

            s.revisions.add(Replies.report("Rebased on it.").after("git rebase -q " + theirs));
            s.reply("Take my commit in.");
            w.until("revised", () -> s.text("late_generation").equals("2"));
            assertThat(w.ran("dev", "decomposing").get(0).prompt()).contains(theirs);
            var commit = s.authorize();
            w.until("pushed", () -> s.pull().head.equals(commit));
            assertThat(w.files(commit)).contains("theirs.txt", "big.txt");
        }
    }

    private static void heldThenReady(LateStory s, String source) {
        var commit = s.authorize();
        var head = s.pull().head;
        assertThat(head).isNotEqualTo(commit).isEqualTo(s.text("late_published_sha"));
        assertThat(s.text("late_source_stage")).endsWith(source);
        assertThat(s.pull().body).contains("takes this pull request past the size ceiling");

        s.untilReady();
        assertThat(s.w.repo.git.run("diff", commit, s.pull().head)).isEmpty();
        assertThat(s.pull().body).startsWith("Resolves #1");
        assertThat(s.w.duplicates()).isEmpty();
    }
}
