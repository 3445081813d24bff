package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Text;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Whole cycles, with the daemon killed, or a request refused or unanswered, at their writes. */
class JourneysTest {
    @TestFactory
    Stream<DynamicTest> anAuthorizedChangeIsPublishedWhole() {
        return CrashSweep.of("authorize", w -> {
            var s = LateStory.overPullRequest(w, LateStory.SINGLE);
            var commit = s.authorize();
            assertThat(s.pull().body).contains("Do not merge");
            assertThat(w.files(s.pull().head)).doesNotContain("big.txt");

            s.untilReady();

            assertThat(s.pull().body).startsWith("Resolves #1");
            assertThat(w.files(s.pull().head)).contains("big.txt");
            assertThat(s.text("late_exempt_sha")).isEqualTo(s.pull().head).isNotEqualTo(commit);
            assertThat(s.text("late_cycle_id")).isEmpty();
            assertThat(s.text("review_round")).isEqualTo("1");
            s.saidOnce("@maintainer authorized " + Text.shortId(commit));
        });
    }

    @TestFactory
    Stream<DynamicTest> aChangeIsSplitBeforeItHasAPullRequest() {
        return CrashSweep.of("late split", w -> finishSplit(LateStory.beforePullRequest(w, LateStory.SPLIT)));
    }

    @TestFactory
    Stream<DynamicTest> anOpenPullRequestIsSplit() {
        return CrashSweep.of("late split of a pull request", w -> {
            var s = LateStory.overPullRequest(w, LateStory.SPLIT);
            finishSplit(s);
            assertThat(s.pull().open).isFalse();
            assertThat(s.pull().body).startsWith("Resolves #1");
            assertThat(w.said(s.pull(), "<!--orchestrator-late-supersession:issue=1:cycle=2:generation=1-->"))
                    .hasSize(1);
        });
    }

    @TestFactory
    Stream<DynamicTest> aCloseDuringASplitSurvivesAFault() {
        return CrashSweep.of(
                "close during a split",
                w -> closeAt(w, request -> request.write() && request.body().contains("\"title\":\"Half 2\"")));
    }

    /** By default the close lands at a few of the split's writes; -DallPoints tries each, with and without a crash. */
    @TestFactory
    Stream<DynamicTest> aCloseAtAnyStepOfASplitLeavesNothingBehind() {
        boolean all = System.getProperty("allPoints") != null;
        return (all ? IntStream.rangeClosed(1, 22) : IntStream.of(3, 13))
                .boxed()
                .flatMap(write -> (all ? Stream.of(false, true) : Stream.of(write > 3))
                        .map(dies -> DynamicTest.dynamicTest("write " + write + (dies ? ", and a crash" : ""), () -> {
                            try (var w = new World()) {
                                if (dies) {
                                    w.dieAt(writeAfterRuling(w, write));
                                }
                                closeAt(w, writeAfterRuling(w, write));
                                assertThat(w.duplicates()).isEmpty();
                            }
                        })));
    }

    private static Predicate<Exchange> writeAfterRuling(World w, int nth) {
        var count = new AtomicInteger();
        return request -> request.write() && !w.ran("plan").isEmpty() && count.incrementAndGet() == nth;
    }

    private static void closeAt(World w, Predicate<Exchange> request) {
        var s = LateStory.overPullRequest(w, LateStory.SPLIT);
        w.before(request, () -> s.setOpen(false));
        w.until("rejected", () -> {
            if (!s.issue.open) {
                s.children().forEach(child -> w.repo.setOpen(child, false));
            }
            return w.stage(s.issue).equals("rejected");
        });

        assertThat(s.snapshots()).isEmpty();
        assertThat(s.pull().open).isFalse();
        assertThat(s.pull().body).startsWith("Resolves #1");
        // Until the children are announced, the branch is where the work is kept.
        assertThat(w.repo.tip(s.pull().branch).isEmpty())
                .isEqualTo(!s.said("late-split:cycle").isEmpty());
        s.saidOnce("late-close-observed");
        assertThat(s.children())
                .allSatisfy(child -> assertThat(w.said(child, "late-release")).isEmpty());
        assertThat(w.runs).allMatch(run -> run.issue() == 1);
    }

    private static void finishSplit(LateStory s) {
        var w = s.w;
        // Paused once they are released, so that only the parent's writes are swept. One that starts first only asks.
        var script = w.script;
        w.script = run -> run.issue() == 1 ? script.apply(run) : ScriptedAgents.Reply.saying("Which half?");
        w.until("the children are released", () -> {
            var released = s.children().stream()
                    .filter(child -> w.labelHistory(child).contains("ready"))
                    .toList();
            released.forEach(child -> w.repo.addLabel(child, "paused", World.MAINTAINER));
            w.runs.removeIf(run -> run.issue() != 1);
            return released.size() == 2;
        });
        assertThat(s.snapshots()).hasSize(1);
        assertThat(w.files(s.snapshots().get(0))).contains("big.txt");
        assertThat(s.children()).allSatisfy(child -> assertThat(child.body).contains(s.snapshots()));

        s.endChildren("done");
        w.until("done", () -> w.stage(s.issue).equals("done"));

        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
        assertThat(w.worktree(s.issue)).doesNotExist();
        assertThat(new PersonsGit(w.clonePath()).run("for-each-ref", "refs/orchestrator/late-split"))
                .isEmpty();
        assertThat(s.children())
                .allSatisfy(child -> assertThat(w.said(child, "late-release")).hasSize(1));
    }
}
