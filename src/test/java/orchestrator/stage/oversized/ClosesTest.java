package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.engine.Claims;
import orchestrator.event.LateEvent;
import orchestrator.git.Names;
import orchestrator.process.Threads;
import orchestrator.state.Markers;
import orchestrator.text.Json;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Closes that land where no pass can record them at once. Each starts from a pinned cycle. */
class ClosesTest {
    private static final String RECEIPT = "<!--orchestrator-late-close-observed:issue=1:cycle=1-->";

    @AutoClose
    final World w = new World();

    @Test
    void aCloseSeenWhileAnotherDaemonHasTheIssueGetsOneReceiptThatOutlivesUs() {
        var issue = held();
        w.repo.setOpen(issue, false);
        var configuration = w.wiring().configuration();
        new Claims(configuration.worktreesDir(), w.repo.id).holding(issue.number, () -> {
            w.tick(2);
            return true;
        });
        assertThat(w.said(issue, RECEIPT)).hasSize(1);
        assertThat(w.state(issue).has("late_cancelled")).isFalse();

        w.repo.setOpen(issue, true);
        untilRejected(issue);
        assertThat(w.said(issue, RECEIPT)).hasSize(1);
    }

    @Test
    void aCloseCountsThoughTheIssueCannotBeReadUntilItIsOpenAgain() {
        var issue = held();
        w.repo.setOpen(issue, false);
        w.fail(request -> request.path().endsWith("/issues/1"), Fault.of(422, "No"));
        w.tick();
        w.heal();
        w.repo.setOpen(issue, true);
        untilRejected(issue);
    }

    @Test
    void aCloseThatWeStillHoldSparesTheCycleThatAnotherDaemonRestarted() {
        var issue = held();
        w.repo.setOpen(issue, false);
        var restart = new FutureTask<>(
                () -> {
                    w.repo.comment(issue, LocalRepository.BOT, Markers.signed(RECEIPT));
                    w.repo.setOpen(issue, true);
                    w.repo.comment(
                            issue,
                            LocalRepository.BOT,
                            Markers.signed("<!--orchestrator-late-restart:issue=1:cycle=2-->"));
                    w.pin(issue, state -> state.put("late_cycle_id", 2));
                },
                true);
        w.github.faults = request -> {
            if (request.path().contains("/issues/1")) {
                restart.run();
                Threads.await(restart);
            }
            return Optional.empty();
        };
        w.tick();
        assertThat(issue.open).isTrue();
        assertThat(w.state(issue).has("late_cancelled")).isFalse();
        assertThat(w.said(issue, "close-observed:issue=1:cycle=2")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"umbrella, false", "umbrella, true", "blocked, false"})
    void aCloseAsAParentRetiresItsCycleCancelsIt(String label, boolean crash) {
        var parent = finishedSplit(label);
        if (crash) {
            w.dieAt(ClosesTest::retires);
        }
        w.before(ClosesTest::retires, () -> {
            w.repo.setOpen(parent, false);
            if (crash) {
                w.repo.comment(parent, LocalRepository.BOT, Markers.signed(RECEIPT));
            }
        });
        untilRejected(parent);
        assertThat(w.labelHistory(parent)).containsExactly(label, "rejected");
        assertThat(w.said(parent, ":white_check_mark:")).isEmpty();
    }

    @Test
    void aCloseAfterAnUmbrellaIsResolvedCancelsNothing() {
        var parent = finishedSplit("umbrella");
        w.dieAt(request -> request.method().equals("POST") && request.body().contains("All children are done"));
        w.tick();
        w.repo.setOpen(parent, false);
        w.tick();
        assertThat(w.stage(parent)).isEqualTo("done");
        assertThat(w.said(parent, ":white_check_mark:")).hasSize(1);
    }

    @Test
    void aReceiptPutsBackTheCycleThatAnUmbrellaRetired() {
        var parent = w.open("Big thing", "workflow:umbrella");
        w.pin(
                parent,
                state ->
                        state.put("late_retired_cycle_id", 1).put("umbrella_resolved_at", "2026-01-01T00:00:00+00:00"));
        w.repo.comment(parent, LocalRepository.BOT, Markers.signed(RECEIPT));
        w.repo.setOpen(parent, false);
        untilRejected(parent);
    }

    @Test
    void aRestartedIssueThatIsLabelledReadyJustAfterItsCloseIsRejected() {
        var issue = w.open("Add the table", "workflow:decomposing");
        w.pin(issue, ClosesTest::identify);
        Predicate<Exchange> relabel =
                request -> request.write() && request.path().endsWith("/issues/1/labels");
        w.dieAt(relabel);
        w.before(relabel, () -> w.repo.setOpen(issue, false));
        w.until("rejected", () -> w.stage(issue).equals("rejected"));
        assertThat(w.labelHistory(issue)).containsExactly("decomposing", "ready", "rejected");
        assertThat(w.ran("dev")).isEmpty();
    }

    @Test
    void aCancelledChildEndsThoughItsParentsSnapshotCannotBeRead() {
        var issue = held();
        var commit = w.repo.tip("main").orElseThrow();
        w.pin(
                issue,
                state -> state.put("late_cancelled", true)
                        .put("late_ancestry_root_issue", 40)
                        .put("late_ancestry_depth", 1)
                        .put("late_ancestry_parent", 40)
                        .put("late_ancestry_cycle_id", 1)
                        .put("late_ancestry_snapshot_ref", Names.snapshot(40, 1, 0))
                        .put("late_ancestry_snapshot_sha", commit));
        w.fail(Exchange::git, Fault.REFUSED);
        untilRejected(issue);
    }

    @Test
    void aDeletionThatGoesOnFailingIsTriedAgainWithNoWrite() {
        var parent = finishedSplit("umbrella");
        var snapshot = Names.snapshot(1, 1, 1);
        w.repo.git.run("update-ref", snapshot, "main");
        w.repo.refsMoved();
        w.pin(parent, state -> owe(state, "snapshot_ref", snapshot, "retained"));
        w.repo.setOpen(parent, false);
        w.fail(request -> request.git() && request.write(), Fault.of(403, "No"));
        w.tick();
        w.requests.clear();
        w.tick();
        assertThat(List.copyOf(w.requests))
                .map(LocalGitHub.Served::request)
                .filteredOn(Exchange::write)
                .isNotEmpty()
                .allMatch(Exchange::git);
        assertThat(w.emitted(LateEvent.LateFailure.class)).hasSize(1);
        w.heal();
        untilRejected(parent);
    }

    @Test
    void aSnapshotThatWasDeletedJustBeforeACrashIsSettledThoughAChildIsOpenAgain() {
        var parent = finishedSplit("umbrella");
        var child = w.repo.issue(2);
        w.repo.setOpen(child, true);
        w.pin(parent, state -> owe(state, "snapshot_ref", Names.snapshot(1, 1, 1), "reclaiming"));
        w.tick();
        assertThat(w.said(child, "late-release")).hasSize(1);
        assertThat(w.stage(parent)).isEqualTo("done");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{\"late_consumers\": []}", "{\"expected_children_count\": 2}", "{\"late_phase\": \"new\"}"})
    void aSnapshotStaysWhileTheListOfItsUsersMayBeShort(String doubt) {
        var parent = finishedSplit("umbrella");
        w.pin(parent, state -> {
            owe(state, "snapshot_ref", Names.snapshot(1, 1, 1), "retained");
            state.setAll((ObjectNode) Json.parse(doubt));
        });
        w.tick();
        assertThat(w.stage(parent)).isEqualTo("umbrella");
        assertThat(w.state(parent).path("late_resources").findValuesAsText("state"))
                .containsExactly("retained");
    }

    @Test
    void aPullRequestThatOnlyTheLedgerStillOwesHoldsTheEnding() {
        var issue = held();
        w.pin(issue, state -> owe(state, "plan_pr", "9", "failed"));
        w.repo.setOpen(issue, false);
        w.tick();
        assertThat(w.state(issue).path("late_cancelled").asBoolean()).isTrue();
        assertThat(w.stage(issue)).isEqualTo("decomposing");
    }

    private static void owe(ObjectNode state, String kind, String target, String status) {
        state.putArray("late_resources")
                .addObject()
                .put("kind", kind)
                .put("target", target)
                .put("state", status);
    }

    private void untilRejected(LocalIssue issue) {
        w.until("rejected", () -> w.stage(issue).equals("rejected"));
        assertThat(w.state(issue).path("late_cancelled").asBoolean()).isTrue();
        assertThat(w.runs).isEmpty();
    }

    private static boolean retires(Exchange request) {
        return request.write() && request.body().contains("late_retired_cycle_id");
    }

    private LocalIssue held() {
        var issue = frozen("decomposing");
        w.pin(
                issue,
                state -> state.put("late_phase", "adjudicating")
                        .put("late_threshold", 50)
                        .put("late_additions", 60)
                        .put("awaiting_human", true)
                        .put("park_reason", "late_revision_unanswered"));
        return issue;
    }

    private LocalIssue finishedSplit(String label) {
        var parent = frozen(label);
        w.repo.setOpen(w.open("Half", "done"), false);
        w.pin(parent, state -> {
            state.put("late_phase", "cleaning_up").putArray("children").add(2);
            state.putArray("late_consumers").add(2);
        });
        return parent;
    }

    private LocalIssue frozen(String label) {
        var issue = w.open("Add the table", "workflow:" + label);
        var commit = w.repo.tip("main").orElseThrow();
        w.pin(issue, state -> identify(state).put("late_candidate_sha", commit).put("late_base_sha", commit));
        return issue;
    }

    private static ObjectNode identify(ObjectNode state) {
        return state.put("late_cycle_id", 1)
                .put("late_generation", 1)
                .put("late_root_issue", 1)
                .put("late_current_issue", 1)
                .put("late_lineage_depth", 0);
    }
}
