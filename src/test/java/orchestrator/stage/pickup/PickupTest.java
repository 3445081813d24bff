package orchestrator.stage.pickup;

import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class PickupTest {
    @Test
    void onlyANewIssueByATrustedAuthorIsGreeted() {
        try (var w = new World()) {
            var issue = start(w, question());
            w.reply(issue, "It goes on the left.");
            w.repo.comment(issue, "stranger", "Paint it red.");
            var outsiders = w.repo.openIssue("stranger", "From outside", "");
            var unlabelled = w.open("Was worked on");
            w.pin(unlabelled, state -> state.put("review_round", 1));
            w.tick();

            var greeting = w.said(issue, "picking this up");
            assertThat(greeting).hasSize(1);
            assertThat(w.state(issue).path("pickup_comment_id").asLong()).isEqualTo(greeting.get(0).id);
            assertThat(w.labelHistory(issue)).containsExactly("implementing");
            assertThat(w.runs)
                    .singleElement()
                    .satisfies(run -> assertThat(run.prompt())
                            .contains("@maintainer: It goes on the left.")
                            .doesNotContain("Paint it red."));
            assertThat(outsiders.comments).isEmpty();
            assertThat(unlabelled.comments).hasSize(1);
            assertThat(unlabelled.labels).isEmpty();
        }
    }

    @TestFactory
    Stream<DynamicTest> aQuestionAndItsAnswerSurviveAFaultAtAnyWrite() {
        return CrashSweep.of("question", w -> {
            var issue = start(w, question());
            w.until("asked", () -> !w.said(issue, "Blue or green?").isEmpty());
            w.reply(issue, "Green.");
            w.until("ready", () -> w.ready(issue));

            assertThat(w.said(issue, "picking this up")).hasSize(1);
            assertThat(w.said(issue, ":sparkles: PR opened: #2")).hasSize(1);
            assertThat(w.said(w.pull(issue), "Work for implementing")).hasSize(1);
            assertThat(w.ran("dev").get(1).prompt()).contains("Green.");
        });
    }
}
