package orchestrator.stage.planning;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Fault;
import orchestrator.engine.Claims;
import orchestrator.reply.Slice;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecomposingTest {
    @AutoClose
    final World w = new World();

    @Test
    void eachAnswerThatDecidesNothingParksAndAReplyResumesTheSession() {
        w.slipsAreRepeated = true;
        w.script = run -> switch (run.nth()) {
            case 1 -> ScriptedAgents.Reply.saying("Which database?");
            case 2 -> ScriptedAgents.Reply.saying("");
            case 3 -> Splits.split(true, List.of(List.of(1), List.of(0)));
            case 4 -> Replies.manifest("orchestrator-manifest", Map.of("decision", "Single"));
            case 5 -> Replies.single("Small.").andThen("touch notes.txt");
            default ->
                Replies.manifest(
                        "orchestrator-manifest",
                        Map.of("decision", "single", "affected_files", List.of("a.txt"), "notes", "Ask @someone."));
        };
        var issue = w.open("Store the notes");
        w.tick(2);
        assertThat(w.said(issue, "> Which database?")).hasSize(1);
        for (var reply : List.of("SQLite.", "/orchestrator continue", "Again.", "Once more.")) {
            w.reply(issue, reply);
            w.tick();
        }
        assertThat(Splits.parks(w))
                .containsExactly(
                        "decomposer_question",
                        "decomposer_silent",
                        "decomposer_invalid_manifest",
                        "decomposer_invalid_manifest",
                        "decomposer_dirty");
        assertThat(w.parkReason(issue)).isEmpty();
        assertThat(w.said(issue, "decision must be 'single' or 'split'")).hasSize(1);
        assertThat(w.runs.get(1).prompt()).contains("SQLite.");
        assertThat(w.runs.get(1).call().resumed()).contains(w.runs.get(0).call().session());
        assertThat(w.runs.get(3).prompt()).contains("dependency graph has a cycle");
        assertThat(w.runs.get(4).call().directory().resolve("notes.txt")).exists();
        assertThat(w.repo.issues()).hasSize(1);

        w.repo.edit(issue, issue.title, "Use files.");
        w.tick();
        assertThat(w.said(issue, ":pencil2: The issue has changed")).hasSize(1);
        assertThat(w.runs.get(5).call().resumed()).isEmpty();
        assertThat(w.runs.get(5).call().directory()).doesNotExist();
        assertThat(w.said(issue, ":mag: The planner says that this fits in one pull request:")
                        .get(0)
                        .body)
                .contains("**Affected files:**\n- `a.txt`", "**Implementation notes:**")
                .doesNotContain("@someone");
        assertThat(w.stage(issue)).isEqualTo("ready");
        assertThat(w.state(issue).has("decomposed_at")).isTrue();
    }

    @Test
    void switchingDecomposingOffLiftsItsParkAndStartsTheDeveloper() {
        var issue = w.open("Store the notes", "workflow:decomposing");
        Splits.pin(w, issue, "{\"awaiting_human\": true}");
        w.env.put("DECOMPOSE", "off");
        w.tick();
        assertThat(w.runs).map(AgentRun::toString).containsExactly("dev/implementing#1");
    }

    @Test
    void aPauseOrAnEditDuringTheRunCreatesNoChild() {
        var issue = w.open("Big thing");
        w.script = run -> {
            if (run.nth() == 1) {
                w.repo.addLabel(issue, "paused", World.MAINTAINER);
            } else {
                w.repo.edit(issue, issue.title, "Something else.");
            }
            return Splits.split(true, Splits.CHAIN);
        };
        w.tick();
        assertThat(w.state(issue).has("issue_agent_runs")).isFalse();
        w.repo.removeLabel(issue, "paused");
        w.tick();
        assertThat(w.runs).hasSize(2);
        assertThat(w.repo.issues()).hasSize(1);
        assertThat(w.parked(issue)).isFalse();
    }

    @Test
    void aSplitCreatesSeedsLinksAndReleasesInOneTick() {
        var parent = Splits.big(w, false, Splits.CHAIN);
        w.fail(
                request -> request.path().endsWith("/sub_issues") && !parent.subIssues.isEmpty(),
                Fault.of(422, "Validation Failed"));
        w.tick();

        var attempt = Json.text(w.state(parent), "split_attempt");
        assertThat(w.repo.issue(3).body)
                .isEqualTo("Build part 1.\n\n<!--orchestrator-split-child:issue=1:attempt=" + attempt
                        + ":index=1:lineage=none-->\n\nParent: #1");
        assertThat(w.repo.issues()).map(w::stage).containsExactly("blocked", "ready", "blocked");
        assertThat(w.state(parent).path("children")).hasToString("[2,3]");
        assertThat(w.state(parent).path("dep_graph")).hasToString("{\"1\":[0]}");
        assertThat(w.state(w.repo.issue(3)).path("parent_number").intValue()).isEqualTo(1);
        assertThat(w.said(parent, "split-summary:issue=1:attempt=" + attempt)).hasSize(1);
        assertThat(parent.subIssues).containsExactly(2);
    }

    @Test
    void aChildRejectedWhileItsSiblingsAreCreatedStopsEveryRelease() {
        var parent = Splits.big(w, true, List.of(List.of(), List.of()));
        w.before(
                request -> request.body().contains("Part 1") && request.path().endsWith("/issues"),
                () -> Splits.end(w, w.repo.issue(2), "rejected"));
        w.tick();
        assertThat(Splits.parks(w)).containsExactly("child_rejected");
        assertThat(List.of(parent, w.repo.issue(3))).map(w::stage).containsExactly("umbrella", "blocked");
    }

    @Test
    void aChildThatAnotherDaemonHoldsDelaysTheSummaryAndTheRelease() {
        var parent = Splits.big(w, true, Splits.CHAIN);
        new Claims(w.deployment.folder.resolve("worktrees"), w.repo.id).holding(2, () -> {
            w.tick();
            return true;
        });
        assertThat(w.repo.issues()).map(w::stage).containsExactly("decomposing", "blocked", "blocked");
        assertThat(w.said(parent, "split-summary")).isEmpty();
        w.until("released", () -> w.labelHistory(w.repo.issue(2)).contains("ready"));
        assertThat(Splits.parks(w)).isEmpty();
        assertThat(w.duplicates()).isEmpty();
    }

    @Test
    void aSplitThatTheOriginalLeftAdoptsItsUnrecordedChild() {
        var parent = Splits.parent(w, "workflow:decomposing", 1);
        var unrecorded = Splits.child(w, parent, 1, "none");
        Splits.pin(w, parent, "{\"expected_children_count\": 2, \"dep_graph\": {\"0\": [1], \"1\": [0]}}");
        w.until("an umbrella", () -> w.stage(parent).equals("umbrella"));
        assertThat(w.state(parent).path("children")).hasToString("[2,3]");
        assertThat(w.state(unrecorded).path("parent_number").intValue()).isEqualTo(1);
        assertThat(w.parked(unrecorded)).isFalse();
        assertThat(w.said(parent, "split-summary")).hasSize(1);
        assertThat(w.runs).isEmpty();
    }

    @Test
    void aSplitThatTheOriginalLeftParksOnAChildThatItCannotVouchFor() {
        var shortOfOne = Splits.parent(w, "workflow:decomposing", 1);
        var closed = Splits.child(w, shortOfOne, 1, "none");
        w.repo.setOpen(closed, false);
        Splits.pin(w, shortOfOne, "{\"expected_children_count\": 2}");
        var misfiled = Splits.parent(w, "workflow:decomposing", 1);
        var child = w.repo.issue(misfiled.number + 1);
        Splits.pin(w, child, "{\"parent_number\": 99}");
        w.tick(2);

        assertThat(w.said(shortOfOne, "Not adopted")).singleElement().matches(said -> said.body.contains("#3"));
        assertThat(Splits.parks(w)).containsOnlyOnce("decomposition_crash");
        assertThat(w.said(misfiled, "#" + child.number + " has a pinned comment"))
                .hasSize(1);
        assertThat(w.state(child).path("parent_number").intValue()).isEqualTo(99);
        assertThat(List.of(shortOfOne, misfiled)).map(w::stage).containsOnly("decomposing");
        assertThat(w.runs).isEmpty();
    }

    @Test
    void childrenInheritALineageAndTheSnapshotIsKeptForThemAndForOrphans() {
        var parent = Splits.parent(w, "workflow:umbrella", 1);
        Splits.child(w, parent, 1, "1-1-1-0");
        Splits.holdSnapshot(w, "retained");
        Splits.pin(w, parent, "{\"expected_children_count\": 2, \"user_content_hash\": \"older\"}");
        w.script = run -> run.issue() == 1 ? Splits.split(true, Splits.CHAIN) : null;
        w.tick(2);

        assertThat(w.said(parent, "no longer part of the plan: #2, #3")).hasSize(1);
        assertThat(w.state(parent).path("late_consumers")).hasToString("[2,3,4,5]");
        var child = w.repo.issue(5);
        assertThat(child.body).containsSubsequence("lineage=1-1-1-0-->", Splits.SNAPSHOT);
        assertThat(Json.text(w.state(child), "late_ancestry_snapshot_ref")).isEqualTo(Splits.SNAPSHOT);
        assertThat(w.state(child).has("late_candidate_sha")).isFalse();
        assertThat(w.stage(w.repo.issue(4))).isEqualTo("ready");
    }

    @ParameterizedTest
    @ValueSource(strings = {"retained", "reconciled"})
    void finishingASplitFillsInALineageAndCorrectsAPointer(String snapshot) {
        var parent = w.open("Big thing", "workflow:decomposing");
        var children = List.of(Splits.child(w, parent, 0, "1-1-1-0"), Splits.child(w, parent, 1, "1-1-1-0"));
        children.forEach(child -> w.repo.addLabel(child, "paused", World.MAINTAINER));
        Splits.holdSnapshot(w, snapshot);
        Splits.pin(w, parent, "{\"children\": [2, 3], \"split_attempt\": \"" + Splits.ATTEMPT + "\"}");
        Splits.pin(w, children.get(0), "{\"parent_number\": 1}");
        Splits.pin(w, children.get(1), """
                {"parent_number": 1, "late_ancestry_root_issue": 1, "late_ancestry_depth": 1, "late_ancestry_parent": 1,
                 "late_ancestry_cycle_id": 1, "late_ancestry_generation": 0,
                 "late_ancestry_snapshot_ref": "%s", "late_ancestry_snapshot_sha": "%s"}""".formatted(Splits.SNAPSHOT, "a".repeat(40)));
        w.tick();

        boolean held = snapshot.equals("retained");
        assertThat(children).map(w::state).allSatisfy(seed -> {
            assertThat(seed.path("late_ancestry_depth").intValue()).isEqualTo(1);
            assertThat(Json.text(seed, "late_ancestry_snapshot_sha"))
                    .isEqualTo(held ? w.repo.tip("main").orElseThrow() : "");
        });
        assertThat(w.state(parent).path("late_consumers")).hasSize(held ? 2 : 0);
        assertThat(w.stage(parent)).isEqualTo("blocked");
    }

    @Test
    void nothingIsCreatedOnALineageThatCannotBeProved() {
        var pending = w.open("Snapshot in doubt", "workflow:decomposing");
        Splits.holdSnapshot(w, "pending");
        var deep = w.open("Too deep", "workflow:decomposing");
        Splits.pin(w, deep, """
                {"late_ancestry_root_issue": 90, "late_ancestry_depth": 3, "late_ancestry_parent": 91,
                 "late_ancestry_cycle_id": 1, "late_ancestry_generation": 0}""");
        var foreign = w.open("Names a snapshot", "workflow:decomposing");
        var slice = new Slice("Part", "Copy from " + Splits.SNAPSHOT + ".", List.of(), null);
        w.script = run -> run.issue() == foreign.number
                ? Replies.manifest("orchestrator-manifest", Map.of("decision", "split", "children", List.of(slice)))
                : Splits.split(true, Splits.CHAIN);
        w.tick();
        assertThat(Splits.parks(w)).hasSize(3).containsOnly("replacement_lineage_unproved");
        assertThat(w.repo.issues()).containsExactly(pending, deep, foreign);
    }

    @Test
    void aDecomposerThatTimesOutParksAndLeavesNoWorktree() {
        w.env.put("AGENT_TIMEOUT", "1");
        w.script = run -> run.behave().after("touch notes.txt && tail -f /dev/null");
        var issue = w.open("Store the notes");
        w.tick();
        assertThat(Splits.parks(w)).containsExactly("decomposer_timeout");
        assertThat(w.stage(issue)).isEqualTo("decomposing");
        assertThat(w.worktree(issue).resolveSibling("decompose-1")).doesNotExist();
    }
}
