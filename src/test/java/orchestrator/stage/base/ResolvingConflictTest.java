package orchestrator.stage.base;

import static orchestrator.demo.ScriptedAgents.Reply.saying;
import static orchestrator.stage.base.OpenPullRequest.RESOLVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Fault;
import orchestrator.event.Event;
import orchestrator.review.ReportState;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResolvingConflictTest {
    @AutoClose
    private final OpenPullRequest pr = new OpenPullRequest("workflow:resolving_conflict");

    private final World w = pr.w;

    @Test
    void aRoundWithNothingToRebaseStillCountsAndALaterConflictOnThatHeadIsRebased() {
        Disk.delete(w.worktree(pr.issue));
        w.tick();
        assertThat(pr.stage()).isEqualTo("validating");
        assertThat(pr.pinned("developer_report_rewrite_debt").isObject()).isFalse();
        assertThat(pr.pinned("review_round").asInt()).isZero();
        assertThat(pr.pinned("last_conflict_resolved_at").isTextual()).isTrue();

        pr.moveBaseIntoConflict();
        w.tick();

        assertThat(pr.outcomes()).containsExactly("base_up_to_date", "entered", "agent_resolved");
        assertThat(w.emitted(Event.MergeAttempt.class))
                .map(Event.MergeAttempt::result)
                .containsExactly("success", "conflict");
        assertThat(w.runs)
                .singleElement()
                .satisfies(run -> assertThat(run.prompt()).contains("shared.txt", "origin/main"));
        assertThat(pr.pinned("conflict_round").asInt()).isEqualTo(2);
        assertThat(pr.pinned("developer_report_rewrite_debt")
                        .path("previous_head")
                        .asText())
                .isEqualTo(pr.firstHead);
    }

    @Test
    void atTheCapAReplyBuysARebaseThatMayTakeSeveralRuns() {
        w.slipsAreRepeated = true;
        w.pin(pr.issue, state -> state.put("conflict_round", 3));
        pr.moveBaseIntoConflict();
        pr.developerSays(
                saying("Mine or theirs?").after("git rebase origin/main"),
                saying("Resolved.").after(RESOLVE + " && touch junk"),
                saying("Tidied.").after("rm junk; git commit -q --amend -m tidied"));
        w.tick(2);
        assertThat(pr.parkReason()).isEqualTo("conflict_cap");
        assertThat(w.runs).isEmpty();

        w.reply(pr.issue, "Once more.");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("rebase_in_progress");
        assertThat(w.said(pr.issue, "Mine or theirs?")).hasSize(1);

        w.reply(pr.issue, "/orchestrator continue");
        w.tick();
        assertThat(w.runs).hasSize(1);

        w.reply(pr.issue, "Both.");
        w.tick();
        assertThat(w.said(pr.issue, "junk")).hasSize(1);
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);

        w.reply(pr.issue, "Remove it.");
        w.tick();
        assertThat(pr.onBase()).isTrue();
        assertThat(pr.pinned("conflict_round").asInt()).isEqualTo(4);
        assertThat(w.parked(pr.issue)).isFalse();
    }

    @Test
    void aQuotaStopWaitsForContinueAndAFailedFetchLosesNeitherTheRunNorTheCommand() {
        pr.moveBaseIntoConflict();
        pr.developerSays(ScriptedAgents.Reply.printing(Disk.resource("agent-streams/claude-usage-limit.jsonl"), 1));
        w.tick(2);
        assertThat(w.runs).hasSize(1);

        pr.moveBase();
        w.reply(pr.issue, "/orchestrator continue");
        w.fail(request -> request.path().endsWith("/info/refs"), Fault.REFUSED);
        w.tick();
        assertThat(w.runs).hasSize(1);

        w.heal();
        w.tick();
        assertThat(w.runs.get(1).prompt()).contains("cut short").doesNotContain("/orchestrator continue");
        assertThat(pr.outcomes()).containsExactly("agent_resolved");
    }

    @Test
    void aFetchOrCheckoutThatFailsIsAnnouncedOnceAndTriedAgainWithNoReply() {
        pr.moveBase();
        w.fail(request -> request.path().endsWith("/info/refs"), Fault.REFUSED);
        w.tick(2);
        assertThat(pr.parkReason()).isEqualTo("fetch_failed");
        assertThat(w.said(pr.issue, "could not fetch")).hasSize(1);

        w.heal();
        pr.edit("Make it green.");
        pr.developerSays(saying("ACK: it is green already"));
        pr.sh("echo junk > $(git rev-parse --git-dir)/index");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("unreadable_worktree");
        assertThat(w.runs).isEmpty();

        pr.sh("rm $(git rev-parse --git-dir)/index");
        w.tick(2);
        assertThat(w.said(pr.pull, "it is green already")).hasSize(1);
        assertThat(pr.outcomes()).containsExactly("base_rebased_clean");
        assertThat(w.parked(pr.issue)).isFalse();
    }

    @Test
    void aPersonsPushDuringTheResolutionIsNeverOverwrittenAndIsTakenInUnderValidating() {
        pr.moveBaseIntoConflict();
        w.script = run -> {
            if (run.stage().equals("validating")) {
                return Replies.report("With theirs.")
                        .after("git reset -q --hard origin/" + pr.pull.branch + "; " + AgentRun.commit("more.txt", 1));
            }
            pr.personPushes();
            return null;
        };
        w.until("told", () -> pr.parkReason().equals("diverged_branch"));
        var theirs = pr.pull.head;
        assertThat(pr.pinned("conflict_round").asInt()).isZero();
        assertThat(pr.debt()).isEmpty();

        w.reply(pr.issue, "Take mine in.");
        w.tick();
        assertThat(w.runs).hasSize(1);

        w.relabel(pr.issue, "workflow:validating");
        w.tick();
        assertThat(w.runs.get(1).prompt()).contains("Take mine in.", "Someone else has pushed");
        assertThat(w.repo.git.run("rev-parse", pr.pull.head + "^")).isEqualTo(theirs);
    }

    @Test
    void anEditWaitsOnAParkedBranchThatIsAheadAndAReplyDoesNotUseItUp() {
        pr.sh("echo more > more.txt; git add -A; git commit -qm more");
        w.pin(pr.issue, state -> state.put("awaiting_human", true).put("park_reason", "agent_timeout"));
        var read = pr.pinned("user_content_hash");
        pr.edit("Make it green.");
        pr.developerSays(saying("Is this what you meant?"), saying("Done.").after(AgentRun.commit("last.txt", 1)));
        w.tick();
        assertThat(w.runs).isEmpty();

        w.reply(pr.issue, "Go on.");
        w.tick(2);
        assertThat(w.said(pr.issue, "Is this what you meant?")).hasSize(1);
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);
        assertThat(w.runs).as("our own notice is no reply").hasSize(1);

        w.reply(pr.issue, "Yes.");
        w.tick();
        assertThat(w.files(pr.pull.head)).contains("more.txt", "last.txt");
        assertThat(w.said(pr.pull, ":pencil2:")).isEmpty();
        assertThat(pr.pinned("user_content_hash")).isEqualTo(read);
    }

    @Test
    void aResolutionThatWasFinishedBeforeACrashIsPushedAndLeavesAnotherHeadsDebtAlone() {
        var other = new ReportState.Rewritten(pr.pull.number, pr.pull.branch, "a".repeat(40), "b".repeat(40));
        pr.pin("developer_report_rewrite_debt", other);
        pr.moveBaseIntoConflict();
        pr.developerSays(ScriptedAgents.Reply.printing("crash", 1).after(RESOLVE));
        w.tick();

        assertThat(pr.outcomes()).containsExactly("agent_resolved");
        assertThat(pr.debt()).containsExactly(other.previousHead(), other.rewrittenHead());
    }

    @Test
    void aRoundWithNoRoomForItsDebtIsAnnouncedOnceAndCountedWhenThereIsRoom() {
        pr.moveBase();
        pr.w.fillPinned(pr.issue, 620);
        w.tick(2);
        assertThat(pr.parkReason()).isEqualTo("unrecorded_report_debt");
        assertThat(w.said(pr.issue, "no room")).hasSize(1);
        assertThat(pr.pinned("conflict_round").asInt()).isZero();

        w.pin(pr.issue, state -> state.remove("filler"));
        w.tick();
        assertThat(pr.outcomes()).containsExactly("base_rebased_clean");
        assertThat(pr.debt()).containsExactly(pr.firstHead, pr.pull.head);
        assertThat(w.parked(pr.issue)).isFalse();
    }

    @Test
    void aHistoryAndThenAHeadThatCannotBeReadEachParkOnceUnderTheirOwnReason() {
        var commits = pr.sh("for n in 1 2; do git commit -q --allow-empty -m $n; git rev-parse HEAD; done")
                .lines()
                .toList();
        var reasons = new ArrayList<String>();
        for (var lost : commits) {
            Disk.delete(w.clonePath().resolve(".git/objects/" + lost.substring(0, 2) + "/" + lost.substring(2)));
            w.tick(2);
            reasons.add(pr.parkReason());
        }

        assertThat(reasons).containsExactly("unreadable_divergence", "unreadable_head");
        assertThat(w.said(pr.issue, "@maintainer")).hasSize(2);
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);
    }

    @Test
    void aRoundThatIsStillToBePushedGoesOutBeforeANewCommentIsRead() {
        var head = pr.sh("echo more > more.txt; git add -A; git commit -qm more; git rev-parse HEAD");
        pr.pin("conflict_settled_sha", head);
        w.reply(pr.issue, "One more thing.");
        w.tick();

        assertThat(pr.pull.head).isEqualTo(head);
        assertThat(pr.pinned("conflict_round").asInt()).isEqualTo(1);
        assertThat(w.runs).isEmpty();
    }

    @Test
    void leftoverCommitsBehindTheBaseAreHeldWithTheirHeadAlone() {
        w.env.put("MAX_ADDED_LINES", "5");
        var head = pr.sh("seq 9 > more.txt; git add -A; git commit -qm more; git rev-parse HEAD");
        pr.moveBase();
        w.tick();

        assertThat(pr.stage()).isEqualTo("decomposing");
        assertThat(pr.pinned("conflict_preamble_sha").asText()).isEqualTo(head);
        assertThat(pr.pinned("conflict_settled_sha").isTextual()).isFalse();
        assertThat(pr.debt()).isEmpty();
    }

    @Test
    void aResolutionThatCannotBeMeasuredIsTriedAgainAsTheSameCommit() {
        pr.moveBaseIntoConflict();
        var attributes = w.clonePath().resolve(".git/info/attributes");
        Disk.write(attributes, "* -diff\n");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("late_measurement_failed");
        var resolved = pr.sh("git rev-parse HEAD");

        Disk.delete(attributes);
        w.tick();
        assertThat(pr.pull.head).isEqualTo(resolved);
        assertThat(pr.pinned("conflict_round").asInt()).isEqualTo(1);
        assertThat(w.runs).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"an edit's run", "a reply's run", "a clean rebase"})
    void aPersonsPushSurvivesWhenItLandsDuring(String work) {
        switch (work) {
            case "an edit's run" -> pr.edit("Make it green.");
            case "a reply's run" -> {
                w.pin(pr.issue, state -> state.put("awaiting_human", true));
                w.reply(pr.issue, "Go on.");
            }
            default -> {
                pr.moveBase();
                w.before(request -> "git-receive-pack".equals(request.query().get("service")), pr::personPushes);
            }
        }
        w.script = run -> {
            pr.personPushes();
            return Replies.report("Now green.").after(AgentRun.commit("green.txt", 1));
        };
        w.tick();

        assertThat(w.parked(pr.issue)).isTrue();
        assertThat(w.files(pr.pull.head)).contains("human.txt").doesNotContain("green.txt");
    }

    @Test
    void aPushByAPersonIsAnnouncedEvenOverAQuestionAndHoldsItsReply() {
        pr.moveBaseIntoConflict();
        pr.developerSays(saying("Which one?").after("git rebase --abort"));
        w.tick();
        assertThat(w.said(pr.issue, "Which one?")).hasSize(1);

        var theirs = pr.personPushes();
        w.reply(pr.issue, "Both.");
        w.tick(2);

        assertThat(pr.parkReason()).isEqualTo("diverged_branch");
        assertThat(w.said(pr.issue, theirs)).hasSize(1);
        assertThat(w.runs).hasSize(1);
    }

    @Test
    void anEditInTheMiddleOfARebaseIsPushedWithItsReportOnceThereIsOne() {
        w.slipsAreRepeated = true;
        pr.moveBaseIntoConflict();
        pr.developerSays(
                saying("Which one?"),
                saying("Resolved.").after(RESOLVE),
                saying("ACK: it is fine"),
                Replies.report("Green, and rebased."));
        w.tick();
        pr.edit("Make it green.");
        w.tick();
        assertThat(w.said(pr.pull, ":pencil2:")).hasSize(1);
        assertThat(pr.parkReason()).isEqualTo("report_undeliverable");

        w.reply(pr.issue, "Is it done?");
        w.tick(2);
        assertThat(pr.parkReason()).isEqualTo("report_undeliverable");
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);

        w.reply(pr.issue, "Write the report.");
        w.tick();
        assertThat(w.runs.get(3).prompt()).contains("Make it green.", "Write the report.");
        assertThat(pr.outcomes()).containsExactly("drift_resolved");
        assertThat(w.said(pr.pull, "Green, and rebased.")).hasSize(1);
        assertThat(pr.pinned("developer_report_rewrite_debt").isObject()).isFalse();
        assertThat(pr.onBase()).isTrue();
    }

    @Test
    void anEditsReportIsPostedOnceForItsOwnCommitBeforeAnyRebase() {
        pr.moveBase();
        pr.edit("Make it green.");
        pr.developerSays(Replies.report("It is green already."));
        w.dieAt(request -> request.write() && !w.runs.isEmpty());
        w.tick();
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);
        w.tick();

        assertThat(w.said(pr.pull, "It is green already."))
                .singleElement()
                .satisfies(report -> assertThat(report.body).contains(pr.firstHead));
        assertThat(pr.outcomes()).containsExactly("base_rebased_clean");
        assertThat(w.runs).hasSize(1);
    }

    @Test
    void aSavedReportCoversOnlyItsOwnCommitAndSettlesBeforeTheBaseIsFollowedAgain() {
        pr.edit("Make it green.");
        pr.developerSays(Replies.report("Now green.").after(AgentRun.commit("green.txt", 1)));
        pr.sh("git config http.sslVerify false");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("push_failed");
        var reported =
                pr.sh("git config --unset http.sslVerify; git rev-parse HEAD; git commit -q --allow-empty -m more");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("report_undeliverable");
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);

        pr.sh("git reset -q --hard " + reported);
        w.pin(pr.issue, state -> state.put("awaiting_human", false).putNull("park_reason"));
        pr.moveBase();
        w.tick();

        assertThat(w.said(pr.pull, "Now green."))
                .singleElement()
                .satisfies(report -> assertThat(report.body).contains(reported));
        assertThat(pr.outcomes()).containsExactly("base_rebased_clean");
        assertThat(pr.pinned("developer_report_rewrite_debt")
                        .path("previous_head")
                        .asText())
                .isEqualTo(reported);
    }

    @Test
    void aReplyToARefusedPushReachesTheDeveloper() {
        pr.moveBaseIntoConflict();
        pr.developerSays(
                saying("Resolved.").after(RESOLVE + " && git config http.sslVerify false"),
                saying("Removed.").after("git config --unset http.sslVerify; git commit -q --amend -m again"));
        w.tick(2);
        assertThat(w.said(pr.issue, "could not push")).hasSize(1);
        assertThat(pr.pinned("developer_report_rewrite_debt").isObject()).isFalse();

        w.reply(pr.issue, "Undo that setting.");
        w.tick();

        assertThat(w.runs.get(1).prompt()).contains("Undo that setting.");
        assertThat(pr.onBase()).isTrue();
    }

    @Test
    void leftoverCommitsGoOutOnceTheTreeIsCleanAndAnEditWaitsForThem() {
        var head = pr.sh("echo more > more.txt; git add -A; git commit -qm more; touch junk; git rev-parse HEAD");
        pr.edit("Make it green.");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("dirty_worktree");

        pr.sh("rm junk");
        w.pin(
                pr.issue,
                state -> state.put("awaiting_human", false)
                        .put("conflict_round", 3)
                        .putNull("park_reason"));
        w.tick();

        assertThat(pr.pull.head).isEqualTo(head);
        assertThat(pr.outcomes()).containsExactly("recovered_push");
        assertThat(w.runs).isEmpty();
    }

    @Test
    void anUnpushedRebaseReplacesOnlyAHeadThatIsKnownToBeOurs() {
        pr.moveBase();
        var rebased = pr.sh("git fetch -q; git rebase -q origin/main; git rev-parse HEAD");
        w.tick();
        assertThat(pr.parkReason()).isEqualTo("diverged_branch");

        w.pin(
                pr.issue,
                state -> state.put("awaiting_human", false)
                        .put("docs_checked_sha", pr.firstHead)
                        .putNull("park_reason"));
        w.tick();

        assertThat(pr.pull.head).isEqualTo(rebased);
        assertThat(pr.outcomes()).containsExactly("recovered_push");
    }

    @Test
    void aRoundThatWasPushedUncountedIsCountedUnderItsOwnOutcome() {
        var replaced = w.repo.tip("main").orElseThrow();
        w.pin(
                pr.issue,
                state -> state.put("conflict_settled_sha", pr.firstHead)
                        .put("conflict_settled_outcome", "agent_resolved")
                        .put("implementing_published_lease", replaced)
                        .put("conflict_round", 3));
        w.tick();

        assertThat(pr.outcomes()).containsExactly("agent_resolved");
        assertThat(pr.pinned("developer_report_rewrite_debt")
                        .path("previous_head")
                        .asText())
                .isEqualTo(replaced);
    }

    @Test
    void aResolutionThatIsTooLargeIsHeldWithNoRoundCounted() {
        w.env.put("MAX_ADDED_LINES", "5");
        pr.moveBaseIntoConflict();
        pr.developerSays(saying("Resolved.").after("seq 9 > more.txt && " + RESOLVE));
        w.tick();

        assertThat(pr.stage()).isEqualTo("decomposing");
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);
        assertThat(pr.pinned("conflict_round").asInt()).isZero();
        assertThat(pr.pinned("conflict_settled_outcome").asText()).isEqualTo("agent_resolved");
        assertThat(pr.debt()).isEmpty();
    }

    @Test
    void aResolutionThatDropsEveryCommitIsNotPushed() {
        pr.moveBaseIntoConflict();
        pr.developerSays(saying("Skipped.").after("git rebase --skip"));
        w.tick();

        assertThat(w.said(pr.issue, "leaves no commit")).hasSize(1);
        assertThat(pr.pull.head).isEqualTo(pr.firstHead);
    }

    @Test
    void aRebaseEndedOnADetachedHeadIsPutBackOnItsBranch() {
        pr.moveBaseIntoConflict();
        pr.developerSays(
                saying("Resolved.").after("echo both > shared.txt && git commit -qam both && git rebase --quit"));
        w.tick();

        assertThat(pr.onBase()).isTrue();
        assertThat(pr.sh("git branch --show-current; git rev-parse HEAD"))
                .isEqualTo(pr.pull.branch + "\n" + pr.pull.head);
    }

    @Test
    void withNoPullRequestOnRecordItParks() {
        w.pin(pr.issue, state -> state.remove("pr_number"));
        w.tick();

        assertThat(pr.parkReason()).isEqualTo("missing_pr_number");
    }

    @Test
    void aConflictThatNeededAnAnswerGoesOnToItsPingWithNoSecondPark() {
        try (var w = new World()) {
            w.script = run -> run.is("dev", "implementing", 1)
                    ? run.behave().after("echo mine > shared.txt && git commit -qam 'feat: mine'")
                    : run.is("dev", "resolving_conflict", 1) ? ScriptedAgents.Reply.saying("Which side?") : null;
            var issue = w.deliver();
            w.repo.commit(w.repo.base, Map.of("shared.txt", "theirs\n"), "feat: theirs");
            w.until("the question", () -> w.parked(issue));
            w.reply(issue, "Keep both.");

            w.until("ready again", () -> w.ready(issue));

            assertThat(w.repo.git.run("show", w.pull(issue).head + ":shared.txt"))
                    .isEqualTo("both");
        }
    }
}
