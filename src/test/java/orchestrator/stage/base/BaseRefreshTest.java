package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BaseRefreshTest {
    @Test
    void aCleanRebaseIsPushedThenReportedAndReviewedAndAStillBaseCostsNoGitCommand() {
        try (var w = new World("Acme-Inc/my..repo.lock", "release/größe#1")) {
            w.env.put("BASE_REFRESH", "always");
            var issue = w.deliver();
            var pull = w.pull(issue);
            var approved = pull.head;
            var tip = w.repo.commit(w.repo.base, Map.of("größe.txt", "new\n"), "feat: größe");
            w.tick();

            assertThat(w.repo.git.run("rev-parse", pull.head + "^")).isEqualTo(tip);
            assertThat(w.stage(issue)).isEqualTo("validating");
            assertThat(w.state(issue).path("verification_evidence_current").isObject())
                    .isFalse();
            assertThat(w.state(issue).path("verification_evidence_history").toString())
                    .contains("invalidated");
            assertThat(w.ran("dev", "validating"))
                    .singleElement()
                    .satisfies(run -> assertThat(run.prompt()).contains(approved, pull.head));
            assertThat(w.emitted(Event.BaseRebased.class))
                    .map(Event.BaseRebased::method)
                    .containsExactly("auto_clean_rebase");

            w.until("ready again", () -> w.ready(issue));
            assertThat(w.ran("review")).hasSize(2);
            assertThat(w.said(issue, ":bell:")).hasSize(2);

            var git = new WatchedGit(w);
            w.tick();
            assertThat(git.commands()).as("the repository's own at most").isSubsetOf("ls-tree");
        }
    }

    @Test
    void aBaseThatMovesOnEveryTickStarvesNoFeedbackAndStopsAtTheRunLimit() {
        try (var pr = new OpenPullRequest("in_review")) {
            pr.w.env.put("MAX_AGENT_RUNS_PER_ISSUE", "2");
            pr.w.reply(pr.pull, "Please tidy this.");
            pr.w.until("out of runs", () -> {
                pr.moveBase();
                return pr.parkReason().equals("agent_run_limit");
            });
            var head = pr.pull.head;
            pr.w.tick();

            assertThat(pr.w.runs).hasSize(2);
            assertThat(pr.w.runs.get(0).prompt()).contains("Please tidy this.");
            assertThat(pr.pull.head).isEqualTo(head);
        }
    }

    @Test
    void aPausedParkedDirtyOrBorrowedBranchIsLeftAlone() {
        try (var pr = new OpenPullRequest("in_review")) {
            var w = pr.w;
            var person = new PersonsGit(w.clonePath());
            pr.moveBase();
            w.relabel(pr.issue, "in_review", "paused");
            w.tick();
            w.relabel(pr.issue, "in_review");
            pr.sh("echo mine > notes.txt");
            w.tick();
            pr.sh("rm notes.txt");
            person.run("checkout", "--quiet", "--ignore-other-worktrees", pr.pull.branch);
            w.tick();
            person.run("checkout", "--quiet", "main");
            w.relabel(pr.issue, "workflow:validating");
            w.pin(pr.issue, state -> state.put("awaiting_human", true).putNull("park_reason"));
            w.tick();

            assertThat(pr.pull.head).isEqualTo(pr.firstHead).isEqualTo(pr.sh("git rev-parse HEAD"));
            assertThat(w.runs).isEmpty();
        }
    }

    @Test
    void aPersonsPushDuringTheRebaseSurvivesAndABareRetryRebasesIt() {
        try (var pr = new OpenPullRequest("in_review")) {
            var w = pr.w;
            pr.moveBase();
            w.before(request -> "git-receive-pack".equals(request.query().get("service")), pr::personPushes);
            w.tick(2);

            assertThat(pr.parkReason()).isEqualTo("auto_base_rebase_push_failed");
            assertThat(pr.sh("git rev-parse HEAD")).isEqualTo(pr.firstHead);
            assertThat(pr.pinned("developer_report_rewrite_debt").isObject()).isFalse();

            w.reply(pr.issue, "Please try again.");
            w.tick();

            assertThat(pr.onBase()).isTrue();
            assertThat(w.files(pr.pull.head)).contains("human.txt");
            assertThat(w.runs).map(AgentRun::toString).containsExactly("dev/validating#1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"the base is rewound", "the checkout moves", "a file is edited", "the pull request closes"})
    void aRebaseThatADeadDaemonOwedIsNotPushedOnce(String meanwhile) {
        try (var pr = new OpenPullRequest("in_review")) {
            var w = pr.w;
            var tip = pr.moveBase();
            w.dieAt(Exchange::write);
            w.tick();
            switch (meanwhile) {
                case "the base is rewound" -> w.repo.git.run("update-ref", "refs/heads/main", tip + "^");
                case "the checkout moves" -> pr.sh("git commit -q --allow-empty -m more");
                case "a file is edited" -> pr.sh("echo more >> shared.txt");
                default -> w.repo.setOpen(pr.pull, false);
            }
            w.repo.refsMoved();
            w.tick();

            assertThat(pr.pull.head).isEqualTo(pr.firstHead);
            assertThat(pr.pull.open ? pr.parkReason() : pr.stage())
                    .isEqualTo(pr.pull.open ? "auto_base_rebase_push_failed" : "rejected");
        }
    }

    @Test
    void aPushThatLandsAsTheDaemonDiesIsAnnouncedAndABaseThatMovedAgainIsFollowedBeforeReview() {
        try (var pr = new OpenPullRequest("in_review")) {
            var w = pr.w;
            pr.interruptRuns();
            pr.moveBase();
            w.dieAt(OpenPullRequest::isPush);
            w.tick();
            pr.moveBase();
            var stages = new ArrayList<String>();
            w.before(OpenPullRequest::isPush, () -> stages.add(pr.stage()));
            w.tick();

            assertThat(pr.onBase()).isTrue();
            assertThat(stages).containsExactly("validating");
            assertThat(pr.stage()).isEqualTo("validating");
            assertThat(w.said(pr.pull, "Rebased onto")).hasSize(2);
            assertThat(methods(w)).containsExactly("crash_recovery_relabel_only", "auto_clean_rebase");
            assertThat(pr.pinned("review_round").asInt()).isZero();
            assertThat(pr.debt()).containsExactly(pr.firstHead, pr.pull.head);
        }
    }

    @Test
    void aBaseThatOnlyAdvancedStillGetsTheOwedPushAndOneThatMovesAtEveryPushCannotPutOffTheReview() {
        try (var pr = new OpenPullRequest("in_review")) {
            var w = pr.w;
            pr.interruptRuns();
            pr.moveBase();
            w.dieAt(Exchange::write);
            w.tick();
            w.github.faults = request -> {
                if (OpenPullRequest.isPush(request)) {
                    pr.moveBase();
                }
                return Optional.empty();
            };
            w.tick();

            assertThat(methods(w)).containsExactly("crash_recovery_pushed", "auto_clean_rebase");
            assertThat(w.runs).map(AgentRun::toString).containsExactly("dev/validating#1");
        }
    }

    @Test
    void aRebaseWithNoRoomToNoteThatItNeedsAReportWaitsUnpushedForRoomAndAReply() {
        try (var pr = new OpenPullRequest("in_review")) {
            var w = pr.w;
            pr.interruptRuns();
            pr.moveBase();
            pr.w.fillPinned(pr.issue, 450);
            w.tick();
            assertThat(pr.parkReason()).isEqualTo("auto_base_rebase_unrecorded_debt");
            assertThat(pr.onBase()).isFalse();

            w.pin(pr.issue, state -> state.remove("filler"));
            w.tick();
            assertThat(pr.stage()).isEqualTo("in_review");
            assertThat(pr.pinned("review_round").asInt()).isEqualTo(1);
            assertThat(w.said(pr.pull, "Rebased onto")).isEmpty();

            w.reply(pr.issue, "retry");
            w.tick();
            assertThat(pr.stage()).isEqualTo("validating");
            assertThat(pr.debt()).containsExactly(pr.firstHead, pr.pull.head);
            assertThat(w.said(pr.pull, "Rebased onto")).hasSize(1);
            assertThat(w.runs)
                    .singleElement()
                    .satisfies(run -> assertThat(run.prompt()).doesNotContain("> retry"));
        }
    }

    @Test
    void aPushOnTopOfALandedRebaseIsKeptAndGoesToReview() {
        try (var pr = new OpenPullRequest("in_review")) {
            pr.reviewed(pr.firstHead);
            pr.moveBase();
            pr.w.dieAt(OpenPullRequest::isPush);
            pr.w.tick();
            var theirs = pr.personPushes();

            pr.w.until("a review", () -> !pr.w.ran("review").isEmpty());

            assertThat(pr.w.ran("review").get(0).prompt()).contains(theirs);
            assertThat(pr.w.said(pr.issue, "@")).isEmpty();
        }
    }

    @Test
    void aFileThatIsEditedDuringTheRebaseParksItAndIsKept() {
        try (var pr = new OpenPullRequest("in_review")) {
            pr.moveBase();
            var git = new WatchedGit(pr.w);
            pr.w.before(request -> git.commands().contains("rebase"), () -> pr.sh("echo more >> shared.txt"));
            pr.w.tick();

            assertThat(pr.parkReason()).isEqualTo("auto_base_rebase_dirty");
            assertThat(pr.pull.head).isEqualTo(pr.firstHead);
            assertThat(pr.sh("cat shared.txt")).contains("more");
        }
    }

    @Test
    void aRebaseThatCouldNotBeMeasuredIsFinishedOnceItCanBe() {
        try (var pr = new OpenPullRequest("in_review")) {
            var attributes = pr.w.clonePath().resolve(".git/info/attributes");
            Disk.write(attributes, "* -diff\n");
            pr.interruptRuns();
            pr.moveBase();
            pr.w.tick();
            assertThat(pr.parkReason()).isEqualTo("late_measurement_failed");
            assertThat(pr.debt()).isEmpty();

            Disk.delete(attributes);
            pr.w.tick();
            assertThat(pr.stage()).isEqualTo("validating");
            assertThat(pr.debt()).containsExactly(pr.firstHead, pr.pull.head);
            assertThat(pr.onBase()).isTrue();
        }
    }

    @Test
    void aRebaseThatIsTooLargeIsHeldAsAReplay() {
        try (var pr = new OpenPullRequest("in_review")) {
            pr.w.env.put("MAX_ADDED_LINES", "1");
            var head = pr.personPushes();
            pr.moveBase();
            pr.w.tick();

            assertThat(pr.stage()).isEqualTo("decomposing");
            assertThat(pr.pull.head).isEqualTo(head);
            assertThat(pr.pinned("late_auto_rebase_replay_sha").asText()).isEqualTo(pr.sh("git rev-parse HEAD"));
            assertThat(pr.debt()).isEmpty();
        }
    }

    @Test
    void aBranchThatTheBaseHasSwallowedParksInsteadOfBeingEmptied() {
        try (var pr = new OpenPullRequest("in_review")) {
            pr.w.repo.commit("main", Map.of("shared.txt", "mine\n"), "feat: the same, by someone else");
            pr.w.tick(2);

            assertThat(pr.parkReason()).isEqualTo("auto_base_rebase_failed");
            assertThat(pr.w.said(pr.issue, "can probably be closed")).hasSize(1);
            assertThat(pr.pull.head).isEqualTo(pr.firstHead);
        }
    }

    @Test
    void workWithNoPullRequestIsRebasedInPlaceAndAConflictIsTriedOnce() {
        try (var w = new World()) {
            w.script = run -> ScriptedAgents.Reply.saying("Which colour?")
                    .after("echo mine > shared.txt; git commit -qam mine; touch open");
            var issue = w.open("Add the widget", "workflow:implementing");
            w.tick();
            Disk.delete(w.worktree(issue).resolve("open"));
            var checkout = new PersonsGit(w.worktree(issue));
            var tip = w.repo.commit("main", Map.of("new.txt", "new\n"), "feat: new");
            var authorized = checkout.run("rev-parse", "HEAD");
            w.pin(issue, state -> state.put("late_exempt_sha", authorized));
            w.tick();
            assertThat(checkout.run("rev-parse", "HEAD")).isEqualTo(authorized);

            w.pin(issue, state -> state.remove("late_exempt_sha"));
            w.tick();
            assertThat(checkout.run("rev-parse", "HEAD^")).isEqualTo(tip);

            w.repo.commit("main", Map.of("shared.txt", "theirs\n"), "feat: theirs");
            w.tick();
            var git = new WatchedGit(w);
            w.tick();

            assertThat(git.commands()).as("the repository's own at most").isSubsetOf("ls-tree");
            assertThat(checkout.run("rev-parse", "HEAD^")).isEqualTo(tip);
            assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
        }
    }

    @Test
    void aNewHostCarriesOnAndFollowsAPersonWhoTakesTheirCommitBack() {
        try (var pr = new OpenPullRequest("workflow:validating")) {
            var w = pr.w;
            var theirs = pr.personPushes();
            Disk.delete(w.deployment.folder.resolve("worktrees"));
            Disk.delete(w.clonePath());
            w.env.remove("REPOS");
            w.deployment.serve(w.repo);
            w.tick();
            assertThat(pr.sh("git rev-parse HEAD")).isEqualTo(theirs);

            w.repo.git.run("update-ref", "refs/heads/" + pr.pull.branch, pr.firstHead);
            w.repo.refsMoved();
            w.script = run -> Replies.report("As it stands.");
            w.reply(pr.issue, "Write the report.");
            w.tick();

            assertThat(pr.pull.head).isEqualTo(pr.firstHead).isEqualTo(pr.sh("git rev-parse HEAD"));
        }
    }

    @Test
    void aReviewersFixThatCouldNotBePushedIsNotLeftBehindTheBase() {
        try (var pr = new OpenPullRequest("workflow:fixing")) {
            pr.sh("echo fix > fix.txt; git add -A; git commit -qm fix");
            pr.w.pin(pr.issue, state -> state.put("awaiting_human", true).put("park_reason", "push_failed"));
            pr.moveBase();
            pr.w.tick(2);

            assertThat(pr.outcomes()).containsExactly("entered", "base_rebased_clean");
            assertThat(pr.onBase()).isTrue();
            assertThat(pr.w.files(pr.pull.head)).contains("fix.txt");
        }
    }

    @Test
    void aConfigThatCouldSendAPushElsewhereStopsIt() {
        try (var pr = new OpenPullRequest("in_review")) {
            pr.sh("git config url.%s/other/.pushInsteadOf %1$s/".formatted(pr.w.github.url()));
            pr.moveBase();
            pr.w.tick();

            assertThat(pr.w.said(pr.issue, "pushinsteadof")).hasSize(1);
            assertThat(pr.pull.head).isEqualTo(pr.firstHead);
        }
    }

    @Test
    void nothingIsPickedUpForABaseThatDoesNotExist() {
        try (var w = new World()) {
            w.env.put("REPOS", w.repo.slug + "|" + w.clonePath() + "|trunk");
            var issue = w.open("Add the widget");
            w.tick();

            assertThat(issue.labels).isEmpty();
            assertThat(issue.comments).isEmpty();
            assertThat(w.runs).isEmpty();
        }
    }

    private static List<String> methods(World w) {
        return w.emitted(Event.BaseRebased.class).stream()
                .map(Event.BaseRebased::method)
                .toList();
    }
}
