package orchestrator.stage.planning;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.reply.Slice;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class RethinkingTest {
    private static ScriptedAgents.Reply plan(Map<String, ?> fields) {
        return Replies.manifest("orchestrator-manifest", fields);
    }

    /** Issue 1, split into 2, which is paused on its way, and 3, which waits for it. */
    private static LocalIssue family(World w, ScriptedAgents.Reply... later) {
        var replies = new ConcurrentLinkedQueue<>(List.of(later));
        var parent = Splits.parent(w, "workflow:umbrella", 2);
        w.repo.addLabel(w.repo.issue(2), "paused", World.MAINTAINER);
        w.script = run -> run.role().equals("plan") && run.issue() == 1 ? replies.poll() : null;
        w.tick();
        return parent;
    }

    private static void assertSecondChildIsReleased(World w) {
        Splits.end(w, w.repo.issue(2), "done");
        w.until("released", () -> w.labelHistory(w.repo.issue(3)).contains("ready"));
    }

    @Test
    void thanksCostsNothingAndTheSamePlanChangesNothing() {
        try (var w = new World()) {
            var again = List.of(
                    new Slice("Part 1", "Build it.", List.of(1), null),
                    new Slice("part 0", "Build  it.\n", List.of(), null));
            var parent = family(
                    w,
                    plan(Map.of("decision", "keep", "rationale", "Monday is fine.")),
                    plan(Map.of("decision", "split", "umbrella", true, "children", again)));
            for (var remark : List.of("Good plan, thanks!", "I will look on Monday.", "Or Tuesday.")) {
                w.reply(parent, remark);
                w.tick();
            }

            assertThat(w.runs).hasSize(2);
            assertThat(w.runs.get(0).prompt()).contains("I will look on Monday.", "### #3: Part 1", "Waits for: #2.");
            assertThat(w.said(parent, "The plan stays")).hasSize(2);
            assertThat(w.said(parent, "Monday is fine.")).hasSize(1);
            assertThat(w.labelHistory(parent)).containsExactly("umbrella");
            assertThat(w.repo.issues()).hasSize(3);
            assertSecondChildIsReleased(w);
        }
    }

    @Test
    void childrenAreReleasedWhileThePlannersQuestionWaitsAndABadAnswerIsMended() {
        try (var w = new World()) {
            var parent = family(
                    w,
                    ScriptedAgents.Reply.saying("Do you mean part 1?"),
                    plan(Map.of("decision", "split", "children", List.of(Map.of("issue", 99)))),
                    Replies.single("The rest is small."));
            w.reply(parent, "Make it simpler.");
            w.tick();
            assertSecondChildIsReleased(w);
            assertThat(w.parked(parent)).isTrue();

            w.repo.addLabel(w.repo.issue(3), "paused", World.MAINTAINER);
            w.reply(parent, "Yes.");
            w.until("built whole", () -> w.labelHistory(parent).contains("ready"));
            assertThat(w.ran("plan").get(2).prompt()).contains("#99");
            assertThat(w.said(parent, "Dropped: #2, #3.")).hasSize(1);
            assertThat(Splits.parks(w)).containsExactly("decomposer_question");
        }
    }

    @TestFactory
    Stream<DynamicTest> aNewPlanKeepsWhatFitsThroughAFaultAtAnyWrite() {
        return CrashSweep.of("new plan", w -> {
            var children = List.of(
                    Map.of("title", "Part 2", "body", "Build it anew."), Map.of("issue", 3, "depends_on", List.of(0)));
            var parent = family(w, plan(Map.of("decision", "split", "umbrella", true, "children", children)));
            w.until("seen", () -> w.state(parent).has("user_content_hash"));
            w.repo.edit(parent, parent.title, "Part 0 is not needed, but part 2 is.");
            CrashSweep.mergeUntilDone(w, parent);

            assertThat(w.said(parent, "The plan has changed"))
                    .singleElement()
                    .satisfies(said -> assertThat(said.body).contains("Kept: #3.", "Dropped: #2."));
            assertThat(w.ran("dev", "implementing")).map(AgentRun::issue).containsExactly(4, 3);
            assertThat(Splits.parks(w)).isEmpty();
        });
    }
}
