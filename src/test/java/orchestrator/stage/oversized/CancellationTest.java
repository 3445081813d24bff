package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.LateEvent;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

class CancellationTest {
    @Test
    void aCloseCancelsForGoodAndTakingRejectedOffStartsAfresh() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.SINGLE)) {
            var w = s.w;
            var commit = s.authorize();
            var held = s.pull();
            w.repo.addLabel(s.issue, "paused", World.MAINTAINER);
            s.setOpen(false);
            w.tick();
            assertThat(s.text("late_cancelled_phase")).isEqualTo("adjudicating");
            assertThat(held.open).isTrue();

            s.setOpen(true);
            w.repo.removeLabel(s.issue, "paused");
            w.fail(request -> request.write() && request.path().endsWith("/pulls/2"), Fault.of(422, "No"));
            w.tick(2);
            w.requests.clear();
            w.tick();
            assertThat(List.copyOf(w.requests))
                    .noneMatch(served -> served.request().body().contains("orchestrator-state"));
            assertThat(w.stage(s.issue)).isEqualTo("decomposing");
            assertThat(w.emitted(LateEvent.LateFailure.class)).hasSize(1);
            w.heal();
            s.untilStage("rejected");
            assertThat(s.issue.open).isTrue();
            assertThat(held.open).isFalse();
            assertThat(held.body).startsWith("Resolves #1");
            assertThat(w.said(held, "late-cancellation:issue=1:cycle=2")).hasSize(1);
            assertThat(w.emitted(LateEvent.LateCancellation.class)).hasSize(1);

            w.relabel(s.issue);
            w.dieAt(request -> request.write() && request.path().endsWith("/issues/1/labels"));
            s.untilStage("validating");
            s.saidOnce("<!--orchestrator-late-restart:issue=1:cycle=3-->");
            assertThat(s.pull()).isNotSameAs(held);
            assertThat(w.files(s.pull().head)).doesNotContain("big.txt");
            assertThat(s.text("agent_runs_used")).isEqualTo(Integer.toString(w.runs.size()));
            assertThat(new PersonsGit(w.clonePath()).run("for-each-ref", "refs/orchestrator/cancelled"))
                    .contains(commit);
        }
    }

    @Test
    void aCloseThatAPollSawDuringTheAdjudicatorsRunCountsAfterAReopen() throws InterruptedException {
        try (var s = LateStory.beforePullRequest(new World())) {
            var w = s.w;
            s.untilStage("decomposing");
            var ruling = new CompletableFuture<ScriptedAgents.Reply>();
            w.script = run -> ruling.join();
            w.env.putAll(Map.of("WATCH_INTERVAL", "1", "POLL_INTERVAL", "3600"));
            w.poll();
            try {
                w.await("the adjudicator", () -> !w.ran("plan").isEmpty());
                Predicate<Exchange> receipt = request -> request.body().contains("late-close-observed");
                w.fail(receipt, Fault.of(422, "No"));
                w.before(receipt, w::heal);
                s.setOpen(false);
                w.await("the receipt", () -> !s.said("late-close-observed").isEmpty());
                s.setOpen(true);
            } finally {
                ruling.complete(LateStory.SPLIT);
            }
            w.await("rejected", () -> w.stage(s.issue).equals("rejected"));
            assertThat(s.children()).isEmpty();
            assertThat(s.snapshots()).isEmpty();
            s.saidOnce("late-close-observed");
        }
    }

    @Test
    void aHeldPullRequestThatIsReopenedDuringTheEndingIsClosedAgain() {
        try (var s = LateStory.overPullRequest(new World(), LateStory.SPLIT)) {
            var w = s.w;
            w.before(
                    request ->
                            request.git() && request.write() && !w.ran("plan").isEmpty(),
                    () -> s.setOpen(false));
            w.before(
                    request -> request.git() && request.write() && !s.issue.open && !s.pull().open,
                    () -> w.repo.setOpen(s.pull(), true));
            s.untilStage("rejected");
            assertThat(s.pull().open).isFalse();
            assertThat(w.said(s.pull(), "late-cancellation")).hasSize(1);
            assertThat(s.snapshots()).isEmpty();
        }
    }

    @Test
    void aReceiptAloneCancelsItsOwnCycle() {
        try (var s = LateStory.beforePullRequest(new World())) {
            var w = s.w;
            s.untilStage("decomposing");
            w.repo.comment(s.issue, LocalRepository.BOT, "<!--orchestrator-late-close-observed:issue=1:cycle=1-->");
            w.relabel(s.issue, "question");
            w.tick(2);
            assertThat(w.stage(s.issue)).isEqualTo("question");
            w.relabel(s.issue);
            s.untilStage("rejected");
            assertThat(w.runs).hasSize(1);
        }
    }

    @Test
    void aCloseAsAnAuthorizedCommitIsHandedOnPublishesNothing() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SINGLE)) {
            s.authorize();
            s.w.before(request -> request.write() && request.path().endsWith("/labels"), () -> s.setOpen(false));
            s.untilStage("rejected");
            assertThat(s.text("late_cancelled")).isEqualTo("true");
            assertThat(s.w.repo.refs()).containsOnlyKeys("refs/heads/main");
        }
    }

    @Test
    void aCancelledSplitKeepsItsSnapshotAndASweptLabelUntilItsChildrenEnd() {
        try (var s = LateStory.beforePullRequest(new World(), LateStory.SPLIT)) {
            var w = s.w;
            s.untilStage("umbrella");
            s.children().forEach(child -> w.repo.addLabel(child, "paused", World.MAINTAINER));
            w.relabel(s.issue, "workflow:implementing");
            s.setOpen(false);
            w.tick();
            assertThat(w.stage(s.issue)).isEqualTo("umbrella");
            s.saidOnce("until these sub-issues are closed: #2, #3");

            w.requests.clear();
            w.tick();
            assertThat(List.copyOf(w.requests))
                    .noneMatch(served -> served.request().write());
            assertThat(s.snapshots()).hasSize(1);

            // A child that was never seeded has only its body to say what it was promised.
            var child = s.children().get(0);
            w.pin(child, state -> state.removeAll());
            s.endChildren("rejected");
            w.pin(s.issue, state -> state.put("late_consumers", "2, 3"));
            w.tick();
            assertThat(s.snapshots()).hasSize(1);
            w.pin(s.issue, state -> state.putArray("late_consumers").add(2).add(3));
            s.untilStage("rejected");
            assertThat(s.snapshots()).isEmpty();
            assertThat(w.state(s.issue).path("late_resources").findValuesAsText("state"))
                    .containsOnly("reconciled");

            w.repo.setOpen(child, true);
            w.relabel(child, "workflow:ready");
            w.tick();
            assertThat(w.said(child, "has been deleted")).hasSize(1);
            assertThat(w.runs).allMatch(run -> run.issue() == 1);
        }
    }
}
