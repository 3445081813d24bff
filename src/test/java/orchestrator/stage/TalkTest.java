package orchestrator.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import orchestrator.demo.ScriptedAgents;
import orchestrator.event.Event;
import orchestrator.world.CrashSweep;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class TalkTest extends ReviewStory {
    private static ScriptedAgents.Reply ack() {
        return says("ACK: that is for the maintainer to say");
    }

    @Test
    void thanksStartsNoRunWhereverAndWheneverItIsSaid() {
        during("review", "validating", 1, () -> w.reply(issue, "Nice work!"));
        untilReady();
        w.reply(issue, "Thanks 🎉");
        w.reply(pull(), "LGTM, thanks!");
        assertTickIsQuiet();

        assertThat(w.runs).hasSize(3);
        assertThat(w.ready(issue)).isTrue();
    }

    @Test
    void approvalAnswersAQuestionOfOursButOnlyOnceItIsAsked() {
        when("dev", "implementing", 1, run -> {
            w.reply(issue, "Thanks!");
            return says("I would make it blue, if you agree.");
        });
        untilParked("");
        w.tick();
        assertThat(w.runs).hasSize(1);

        w.reply(issue, "Sounds good.");
        untilReady();
        assertThat(w.runs.get(1).prompt()).contains("Sounds good.");

        when("dev", "fixing", 1, run -> says("ACK: it is blue. Shall I make it darker?"));
        w.reply(pull(), "Which colour is it?");
        w.until("answered", () -> !w.said(pull(), "darker?").isEmpty() && w.ready(issue));
        w.reply(pull(), "👍");
        w.until("taken as the answer", () -> w.ran("dev", "fixing").size() == 2);
    }

    @Test
    void aRemarkDuringTheDocsPassCostsNoSecondReview() {
        untilStage("documenting");
        w.reply(issue, "Are we shipping this in 8.5?");
        when("dev", "validating", 1, run -> ack());
        untilReady();

        assertThat(w.ran("review")).hasSize(1);
        assertThat(w.emitted(Event.ParkAwaitingHuman.class)).isEmpty();
    }

    @Test
    void editingARemarkThatWasOnlyTalkMakesItCount() {
        untilReady();
        when("dev", "fixing", 1, run -> ack());
        var remark = w.reply(issue, "Is it blue?");
        w.until("answered", () -> !w.ran("dev", "fixing").isEmpty() && w.ready(issue));
        w.repo.editComment(remark, "It must be green.");
        w.until("reviewed again", () -> w.ran("review").size() == 2);

        assertThat(last("dev").prompt()).contains("It must be green.");
    }

    @TestFactory
    Stream<DynamicTest> theApprovalAndThePingOutlastRemarksAndAFaultAtAnyWrite() {
        return CrashSweep.of("remarks", world -> {
            world.env.put("DECOMPOSE", "off");
            world.script = run -> run.stage().equals("fixing") ? says("ACK: answer " + run.nth()) : null;
            var story = world.deliver();
            for (int remarks : List.of(1, 2)) {
                world.reply(story, "Thanks!");
                world.reply(story, "Are we shipping this in 8.%d?".formatted(remarks));
                world.until("answered", () -> world.ran("dev", "fixing").size() == remarks && world.ready(story));
            }
            world.tick(2);
            assertThat(world.ready(story)).isTrue();
            assertThat(world.runs).hasSize(5).noneMatch(run -> run.prompt().contains("since your last report"));
            assertThat(world.said(story, ":bell:")).hasSize(1);
        });
    }
}
