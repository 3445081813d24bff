package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.LateEvent;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
                    w.env.put("BASE_REFRESH", "always");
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
            s.saidOnce("could not count the lines");
            assertThat(s.text("late_candidate_sha")).isEqualTo(s.checkout().run("rev-parse", "HEAD"));
            assertThat(s.text("review_round")).isEqualTo("0");
            assertThat(w.emitted(LateEvent.LateFailure.class)).hasSize(5);

            w.heal();
            w.env.put("DECOMPOSE", "off");
            s.untilStage("decomposing");
            assertThat(w.files(s.pull().head)).doesNotContain("big.txt");
            assertThat(s.text("review_round")).isEqualTo("1");
            assertThat(s.said("Recovered")).isEmpty();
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
            w.env.putAll(Map.of("MAX_ADDED_LINES", "1", "SQUASH_ON_APPROVAL", "off"));
            w.before(
                    request -> request.git() && request.write(),
                    () -> assertThat(w.runs).hasSize(1));
            w.tick();
            assertThat(w.repo.git.run("log", "--format=%s", s.pull().head)).contains("reworded");
            assertThat(s.text("late_approved_sha")).isEmpty();
        }
    }

    @Test
    void aFirstCountThatFailsWaitsForAContinueAndIsTakenOnTheSameCommits() {
        try (var s = LateStory.beforePullRequest(new World())) {
            var w = s.w;
            var base = w.repo.tip("main").orElseThrow();
            var attributes = w.clonePath().resolve(".git/info/attributes");
            Disk.write(attributes, "* -diff\n");
            s.untilParked("late_measurement_failed");
            var commit = s.checkout().run("rev-parse", "HEAD");
            assertThat(s.text("late_measurement_failure")).isEqualTo("diff_unpinnable");
            assertThat(s.text("late_candidate_sha")).isEqualTo(commit);

            Disk.delete(attributes);
            w.env.put("BASE_REFRESH", "always");
            w.repo.commit("main", Map.of("other.txt", "x\n"), "Move the base");
            w.env.put("MAX_ADDED_LINES", "100");
            w.tick();
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");

            Disk.delete(w.worktree(s.issue));
            s.reply("/orchestrator continue");
            w.tick();
            s.saidOnce("is gone from this host");
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");

            s.reply("/orchestrator continue");
            s.untilStage("decomposing");
            assertThat(Stream.of("late_candidate_sha", "late_base_sha", "late_threshold", "late_generation")
                            .map(s::text))
                    .containsExactly(commit, base, "50", "1");
            assertThat(w.runs).hasSize(1);
        }
    }

    @Test
    void aContinueIsRefusedWhenNoCommitIsOnRecord() {
        try (var s = new LateStory(new World())) {
            s.w.pin(s.issue, state -> state.put("awaiting_human", true).put("park_reason", "late_measurement_failed"));
            s.reply("/orchestrator continue");
            s.w.tick(2);
            s.saidOnce("needs an answer");
            assertThat(s.w.runs).isEmpty();
        }
    }

    @Test
    void aSquashThatCannotBeCountedIsKeptAndGoesOutWithItsApproval() {
        try (var s = new LateStory(new World())) {
            var w = s.w;
            s.script = run -> run.is("dev", "implementing", 1)
                    ? Replies.report("In two steps.")
                            .after(AgentRun.commit("a.txt", 2) + " && " + AgentRun.commit("b.txt", 2))
                    : null;
            s.untilStage("validating");
            var approved = s.pull().head;
            var clone = new PersonsGit(w.clonePath());
            clone.run("config", "diff.hide.binary", "true");
            w.tick(2);
            s.saidOnce("diff.hide.binary");
            var squash = s.text("late_candidate_sha");
            assertThat(s.checkout().run("rev-parse", "HEAD")).isEqualTo(squash).isNotEqualTo(approved);
            assertThat(s.text("late_published_sha")).isEqualTo(approved);

            clone.run("config", "--unset", "diff.hide.binary");
            w.fail(request -> request.git() && request.write(), Fault.of(403, "No"));
            w.tick();
            w.heal();
            s.untilStage("documenting");
            assertThat(s.pull().head).isEqualTo(squash);
            assertThat(w.ran("review")).hasSize(1);
            assertThat(w.said(s.pull(), ":package: squashed 2 commits to 1")).hasSize(1);
        }
    }

    @Test
    void aCommitThatTheDeveloperPushedItselfWaitsForAPerson() {
        try (var s = new LateStory(new World())) {
            var w = s.w;
            s.untilStage("validating");
            s.script = run -> {
                if (!run.is("dev", "validating", 1)) {
                    return null;
                }
                var pushed = w.repo.commit(s.pull().branch, Map.of("big.txt", "x\n".repeat(60)), "feat: the table");
                s.checkout().run("fetch", "--quiet");
                return Replies.report("Added the table.").after("git merge -q --ff-only " + pushed);
            };
            w.repo.edit(s.issue, s.issue.title, "With the whole table.");
            s.untilParked("late_measurement_failed");
            w.tick();
            s.saidOnce("I did not push it");
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");
            assertThat(w.ran("review")).isEmpty();
            s.reply("/orchestrator continue");
            w.until("reviewed", () -> !w.ran("review").isEmpty());
        }
    }

    @Test
    void aPullRequestThatIsMergedWhileACountIsOwedEndsItsIssueAsDone() {
        try (var s = LateStory.overPullRequest(new World())) {
            s.untilStage("validating");
            Disk.write(s.w.clonePath().resolve(".git/info/attributes"), "*.txt binary\n");
            s.untilParked("late_measurement_failed");
            s.w.repo.merge(s.pull());
            s.untilStage("done");
        }
    }

    @Test
    void partOfARecordIsRefusedOnceAndRunsNoStage() {
        try (var s = new LateStory(new World())) {
            var w = s.w;
            s.untilStage("validating");
            w.pin(s.issue, state -> state.put("late_approved_lease", s.pull().head));
            w.tick(2);
            s.saidOnce("`late_approved_*` keys");
            w.pin(
                    s.issue,
                    state -> state.put("awaiting_human", false)
                            .put("late_rewrite_proof", "pushed")
                            .remove("late_approved_lease"));
            w.tick();
            s.saidOnce("`late_rewrite_*` keys");
            assertThat(w.ran("review")).isEmpty();

            w.pin(
                    s.issue,
                    state -> state.put("implementing_published_lease", "lost").remove("late_rewrite_proof"));
            w.tick(2);
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");
            s.saidOnce("`implementing_published_lease` in my pinned comment");
        }
    }

    @Test
    void aPullRequestThatIsRewoundDuringARunIsNotPushedTo() {
        try (var s = LateStory.overPullRequest(new World())) {
            var w = s.w;
            var script = s.script;
            s.script = run -> {
                if (run.stage().equals("fixing")) {
                    w.repo.git.run("update-ref", "refs/heads/" + s.pull().branch, s.pull().head + "^");
                    w.repo.refsMoved();
                }
                return run.stage().equals("implementing")
                        ? Replies.report("In two steps.")
                                .after(AgentRun.commit("a.txt", 2) + " && " + AgentRun.commit("b.txt", 2))
                        : script.apply(run);
            };
            s.untilParked("late_measurement_failed");
            w.tick();
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");
            assertThat(w.files(s.pull().head)).contains("a.txt").doesNotContain("b.txt");
        }
    }

    @Test
    void aCommitThatWePushedIsNotMeasuredAgainAndParksIfItWentToAnotherPullRequest() {
        try (var s = new LateStory(new World())) {
            var w = s.w;
            s.untilStage("validating");
            w.env.put("MAX_ADDED_LINES", "1");
            w.relabel(s.issue, "workflow:implementing");
            w.tick();
            assertThat(w.stage(s.issue)).isEqualTo("validating");
            assertThat(w.state(s.issue).path("implementing_published_lease").isNull())
                    .isTrue();

            w.pin(s.issue, state -> state.put("implementing_published_pr", 99));
            w.relabel(s.issue, "workflow:implementing");
            w.tick();
            assertThat(w.parkReason(s.issue)).isEqualTo("late_measurement_failed");
            s.saidOnce("to #99, which is no longer");

            // The original daemon wrote the pull request's number only with the next label.
            w.pin(
                    s.issue,
                    state -> state.put("implementing_published_pr", s.pull().number)
                            .remove("pr_number"));
            s.reply("/orchestrator continue");
            s.untilStage("validating");
            assertThat(s.text("pr_number")).isEqualTo("2");
            assertThat(w.ran("dev")).hasSize(1);
        }
    }

    @Test
    void aReceiptWithAnUnreadablePullRequestVouchesForNothing() {
        try (var s = new LateStory(new World())) {
            s.untilStage("validating");
            s.w.pin(s.issue, state -> state.put("implementing_published_pr", "lost"));
            s.w.relabel(s.issue, "workflow:implementing");
            s.w.tick();

            assertThat(s.w.parkReason(s.issue)).isEqualTo("late_measurement_failed");
            s.saidOnce("`implementing_published_pr` in my pinned comment");
        }
    }

    @Test
    void aCommitWhosePullRequestWasClosedUnrecordedGetsNoSecondOne() {
        try (var s = new LateStory(new World())) {
            var w = s.w;
            s.untilStage("validating");
            w.pin(s.issue, state -> state.remove("pr_number"));
            w.repo.setOpen(s.pull(), false);
            w.relabel(s.issue, "workflow:implementing");
            w.tick(2);

            assertThat(w.stage(s.issue)).isEqualTo("rejected");
            assertThat(w.repo.pulls()).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "late_threshold, null, `late_threshold`",
        "late_current_issue, 99, in my pinned comment cannot be used",
        "late_published_sha, null, `late_published_*`"
    })
    void aFrozenCandidateWithABadRecordIsNotPushed(String key, String value, String notice) {
        try (var s = uncounted()) {
            s.w.pin(s.issue, state -> state.put("awaiting_human", false).set(key, Json.parse(value)));
            s.w.tick(2);

            s.saidOnce(notice);
            assertThat(s.w.files(s.pull().head)).doesNotContain("big.txt");
        }
    }

    @Test
    void aCandidateThatWasFrozenUnderAnotherLabelWaitsForThatLabel() {
        try (var s = uncounted()) {
            var w = s.w;
            w.pin(s.issue, state -> state.put("awaiting_human", false));
            w.relabel(s.issue, "workflow:validating");
            w.tick(2);

            s.saidOnce("it was made under `workflow:fixing`");
            assertThat(w.ran("review")).hasSize(1);
            w.relabel(s.issue, "workflow:fixing");
            w.until("pushed", () -> w.files(s.pull().head).contains("big.txt"));
        }
    }

    @Test
    void anOwedPushWithNoLeaseIsNotLeasedOnThePresentHead() {
        try (var s = new LateStory(new World())) {
            s.untilStage("validating");
            var head = s.pull().head;
            s.checkout().run("commit", "--amend", "-qm", "feat: reworded");
            var owed = s.checkout().run("rev-parse", "HEAD");
            s.w.pin(s.issue, state -> state.put("late_approved_sha", owed));
            s.w.tick(2);

            s.saidOnce("which head it may replace");
            assertThat(s.pull().head).isEqualTo(head);
            assertThat(s.w.ran("review")).isEmpty();
        }
    }

    /** A small fix whose count failed, for a cause that has gone since. */
    private static LateStory uncounted() {
        var s = LateStory.overPullRequest(new World());
        s.w.env.put("MAX_ADDED_LINES", "100");
        s.untilStage("validating");
        var attributes = s.w.clonePath().resolve(".git/info/attributes");
        Disk.write(attributes, "*.txt binary\n");
        s.untilParked("late_measurement_failed");
        Disk.delete(attributes);
        return s;
    }
}
