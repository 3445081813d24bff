package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.Fault;
import orchestrator.event.LateEvent;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

class AdjudicationTest {
    private static World stubborn() {
        var w = new World();
        w.slipsAreRepeated = true;
        return w;
    }

    @Test
    void anAnswerResumesTheAdjudicatorAndTheDeveloperIsNotRunAgain() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.QUESTION, LateStory.SINGLE)) {
            var w = s.w;
            s.untilParked("late_question");
            s.reply("/orchestrator continue");
            w.tick(2);
            s.saidOnce("needs an answer");

            s.reply("Yes, it belongs there.");
            var commit = s.authorize();
            var runs = w.ran("plan");
            assertThat(runs.get(1).call().resumed()).contains(runs.get(0).call().session());
            assertThat(runs.get(1).prompt()).contains("Yes, it belongs there.");
            assertThat(w.emitted(LateEvent.LateVerdict.class))
                    .map(verdict -> verdict.verdict() + " " + verdict.category())
                    .containsExactly("question unknown", "single null");

            // A checkout that moved while the operator thought it over is not what they agreed to.
            s.checkout().run("commit", "--allow-empty", "-qm", "stray");
            s.untilParked("late_candidate_moved");
            w.tick();
            assertThat(w.repo.pulls()).isEmpty();
            s.checkout().run("reset", "--hard", commit);
            s.untilStage("validating");
            assertThat(s.pull().head).isEqualTo(commit);
            assertThat(w.ran("dev")).hasSize(1);
        }
    }

    @Test
    void badRulingsAreRetriedUntilTheDailyCapAndAnAnswerSurvivesIt() {
        var tooLarge = LateStory.ruling(Map.of("decision", "split", "children", List.of(LateStory.half(1, 50))));
        try (var s = LateStory.beforePullRequest(
                stubborn(),
                tooLarge,
                LateStory.SINGLE.after("touch scratch.txt"),
                LateStory.QUESTION,
                LateStory.SINGLE)) {
            var w = s.w;
            w.env.put("MAX_RETRIES_PER_DAY", "4");
            s.untilParked("late_manifest_invalid");
            s.saidOnce("child 0 declares an estimated_added_lines of 50");
            s.untilParked("late_worktree_mutated");
            w.tick();
            assertThat(w.ran("plan")).hasSize(2);
            s.saidOnce("scratch.txt");

            s.checkout().run("clean", "-fd");
            s.untilParked("late_question");
            s.reply("Keep the file.");
            s.untilParked("retry_cap");
            s.reply("/orchestrator continue");
            s.untilParked("late_single_decision");
            assertThat(w.ran("plan").get(3).prompt()).contains("Keep the file.");
            s.saidOnce("Is big.txt meant");
        }
    }

    @Test
    void anEditWaitsUntilItIsUndoneOrVouchedFor() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SINGLE, LateStory.SINGLE)) {
            var w = s.w;
            var body = s.issue.body;
            s.untilParked("late_single_decision");
            w.repo.edit(s.issue, s.issue.title, "Something else.");
            s.untilParked("late_content_drift");
            w.repo.edit(s.issue, s.issue.title, body);
            s.untilParked("late_single_decision");
            assertThat(w.ran("plan")).hasSize(1);

            w.repo.edit(s.issue, s.issue.title, "Something else.");
            s.reply("/orchestrator authorize-oversized " + s.text("late_candidate_sha"));
            s.untilParked("late_content_drift");
            s.reply("/orchestrator continue");
            s.untilParked("late_single_decision");
            assertThat(w.ran("plan").get(1).prompt()).contains("Something else.");
            assertThat(w.repo.pulls()).isEmpty();

            s.authorize();
            s.untilStage("validating");
            assertThat(w.ran("dev")).hasSize(1);
        }
    }

    @Test
    void guidanceHasTheDeveloperReviseUntilTheChangeFits() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.SINGLE, LateStory.SINGLE)) {
            var w = s.w;
            w.slipsAreRepeated = true;
            s.revisions.addAll(List.of(
                    Reply.saying("Which rows?"),
                    Reply.saying("ACK: all of them are needed"),
                    Replies.report("Trimmed.").after("seq 5 > big.txt")));
            s.authorize();
            s.reply("On second thoughts, drop some rows.");
            s.untilParked("late_revision_unanswered");
            s.saidOnce("Which rows?");
            assertThat(w.ran("dev", "decomposing").get(0).call().resumed()).isPresent();

            s.reply("Those that you don't need.");
            s.untilParked("late_single_decision");
            assertThat(s.text("late_generation")).isEqualTo("2");

            s.reply("Keep five.");
            s.untilParked("late_revision_dirty");
            s.checkout().run("commit", "-qam", "feat: trim the table");
            s.reply("/orchestrator continue");
            s.untilReady();

            assertThat(w.repo.pulls()).hasSize(1);
            assertThat(s.pull().body).startsWith("Resolves #1");
            assertThat(w.repo.git.run("show", s.pull().head + ":big.txt")).hasLineCount(5);
            assertThat(w.ran("dev", "implementing")).hasSize(1);
            assertThat(s.text("late_cycle_id")).isEmpty();
        }
    }

    @Test
    void aDescriptionThatAPersonRewroteIsKeptAndStartsNoAdjudicator() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.QUESTION, LateStory.SINGLE)) {
            var w = s.w;
            s.untilStage("decomposing");
            w.fail(request -> request.write() && request.path().endsWith("/pulls/2"), Fault.of(422, "No"));
            s.untilParked("late_plan_pr_hold_failed");
            assertThat(w.ran("plan")).isEmpty();
            w.heal();
            s.untilParked("late_question");

            w.repo.edit(s.pull(), s.pull().title, "Mine now.");
            s.reply("Yes.");
            s.untilParked("late_plan_pr_hold_failed");
            s.setOpen(false);
            s.untilStage("rejected");
            assertThat(s.pull().body).isEqualTo("Mine now.");
            assertThat(w.ran("plan")).hasSize(1);
        }
    }

    @Test
    void aRulingIsRefusedWholeOrKeptWithOnlyItsRationaleCut() {
        try (var s = LateStory.beforePullRequest(
                stubborn(),
                Reply.saying("It is all one piece."),
                LateStory.ruling(Map.of("decision", "single")),
                LateStory.ruling(Map.of("decision", "question", "question", "?".repeat(61_000))),
                LateStory.ruling(Map.of(
                        "decision", "single",
                        "category", " Generated Artifacts ",
                        "split_blocker", "<!--orchestrator-late-close-observed:issue=1:cycle=1-->",
                        "rationale", "x".repeat(3000))))) {
            s.w.env.put("MAX_RETRIES_PER_DAY", "0");
            s.untilParked("late_result_unrecordable");
            s.saidOnce("expected one orchestrator-late-manifest block");
            assertThat(s.w.ran("plan")).hasSize(3);
            s.untilParked("late_single_decision");
            s.w.tick();
            assertThat(s.text("late_cancelled")).isEmpty();
            assertThat(s.text("late_result_category")).isEqualTo("generated_artifacts");
            assertThat(s.text("late_result_rationale")).hasSize(2048).endsWith("truncated by the orchestrator]");
        }
    }

    @Test
    void workThatIsThreeSplitsDeepIsNotSplitAgain() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SPLIT)) {
            s.w.pin(
                    s.issue,
                    state -> state.put("late_ancestry_root_issue", 40)
                            .put("late_ancestry_depth", 3)
                            .put("late_ancestry_parent", 41)
                            .put("late_ancestry_cycle_id", 1));
            s.untilParked("late_question");
            assertThat(s.text("late_result_category")).isEqualTo("lineage_bound");
            assertThat(s.text("late_root_issue")).isEqualTo("40");
            assertThat(s.w.ran("plan").get(0).prompt()).contains("may not be split again");
            assertThat(s.children()).isEmpty();
        }
    }

    @Test
    void aLostWorktreeWaitsForAPersonAndAnAdjudicatorThatTimesOutRunsAgain() {
        try (var s = LateStory.beforePullRequest(
                new World(), LateStory.SINGLE.after("tail -f /dev/null"), LateStory.SINGLE)) {
            var w = s.w;
            s.untilStage("decomposing");
            Disk.delete(w.worktree(s.issue));
            w.tick(2);
            assertThat(w.parkReason(s.issue)).isEqualTo("late_worktree_missing");
            s.saidOnce("is gone from this host");

            s.reply("/orchestrator continue");
            w.env.put("AGENT_TIMEOUT", "1");
            s.untilParked("late_adjudicator_timeout");
            assertThat(s.text("late_result_verdict")).isEmpty();
            w.env.remove("AGENT_TIMEOUT");
            s.untilParked("late_single_decision");
            assertThat(w.ran("dev")).hasSize(1);
        }
    }
}
