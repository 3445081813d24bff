package orchestrator.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.event.Event;
import orchestrator.stage.ReviewStory;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.DevScript;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecondTryTest extends ReviewStory {
    private void assertMendedInItsSession(String role, String stage, String... told) {
        var runs = w.ran(role, stage);
        assertThat(runs).hasSize(2);
        assertThat(runs.get(1).call().resumed()).contains(runs.get(0).call().session());
        assertThat(runs.get(1).prompt()).contains(told).doesNotContain("cut short");
        assertThat(w.emitted(Event.ParkAwaitingHuman.class)).isEmpty();
    }

    @Test
    void workThatWasNeverCommittedAndAReportThatIsMalformedAreEachMended() {
        when("dev", "implementing", 1, run -> says("Done.").after("touch widget.txt"));
        reviewerAsksForChanges(1);
        when("dev", "fixing", 1, run -> says("REPORT: READY\nFixed.").after(AgentRun.commit("fix.txt", 1)));
        when("dev", "fixing", 2, run -> Replies.report("Fixed."));
        untilReady();

        assertMendedInItsSession("dev", "implementing", "`widget.txt`");
        assertMendedInItsSession("dev", "fixing", "one `REPORT: END` line");
        assertThat(w.files(pull().head)).contains("widget.txt", "fix.txt");
        assertThat(round()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"no verdict, has no verdict", "no evidence, declared no verification", "a file, `junk.txt`"})
    void aReviewerMendsItsSlip(String slip, String told) {
        when("review", "validating", 1, run -> switch (slip) {
            case "no verdict" -> says("Is it fine? I think so.");
            case "no evidence" -> says("VERDICT: APPROVED");
            default -> run.behave().after("touch junk.txt");
        });
        when("review", "validating", 2, run -> run.behave().after("rm -f junk.txt"));
        untilStage("documenting");

        assertMendedInItsSession("review", "validating", told);
    }

    @Test
    void aQuestionIsNoSlipAndASecondSlipParks() {
        when(
                "dev",
                "implementing",
                1,
                run -> says("Blue or green?").after(AgentRun.commit("a.txt", 1) + " && touch b.txt"));
        untilParked("");
        assertThat(w.runs).hasSize(1);

        when("dev", "implementing", 2, run -> says("Done.").after(AgentRun.commit("b.txt", 1)));
        when("dev", "implementing", 3, run -> says("It is done."));
        w.reply(issue, "Blue.");
        untilParked("report_undeliverable");
        w.tick();
        assertThat(w.runs).hasSize(3);
        assertThat(last("dev").prompt()).contains("has no report");
    }

    @TestFactory
    Stream<DynamicTest> aSecondTrySurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("slips", world -> {
            var story = DevScript.start(
                    world,
                    says("Done.").after(AgentRun.commit("a.txt", 1) + " && touch stray.txt"),
                    Replies.report("It is built.").after("rm stray.txt"));
            var developer = world.script;
            world.script = run -> run.is("review", "validating", 1) ? says("Looks fine.") : developer.apply(run);
            world.until("ready", () -> world.ready(story));
            assertThat(world.runs).hasSize(5);
            assertThat(world.emitted(Event.ParkAwaitingHuman.class)).isEmpty();
        });
    }
}
