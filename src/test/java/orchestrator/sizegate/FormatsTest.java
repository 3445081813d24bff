package orchestrator.sizegate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Label;
import orchestrator.text.Json;
import orchestrator.world.Vectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class FormatsTest {
    @TestFactory
    Stream<DynamicTest> aBaselineHashesWhatPeopleWrote() {
        return Vectors.each("late_hashes", (input, expected) -> {
            var baseline = Baseline.of(
                    Json.text(input, "title"),
                    Json.text(input, "body"),
                    Json.items(input.path("counted_comment_bodies"))
                            .map(JsonNode::asText)
                            .toList(),
                    0);
            assertThat(baseline.titleBodyHash()).isEqualTo(Json.text(expected, "late_title_body_hash"));
            assertThat(baseline.commentHash()).isEqualTo(Json.text(expected, "late_comment_hash"));
        });
    }

    @TestFactory
    Stream<DynamicTest> aHeldPullRequestSaysSoInTheExactWords() {
        return Vectors.each("late_hold_body", (input, expected) -> {
            var body = Json.text(expected, "body");
            int issue = input.path("issue").asInt();
            var cycle = new Cycle(
                    Cycle.Status.HELD,
                    new CycleId(input.path("cycle").asInt(), 1, issue, issue, 0),
                    Optional.empty(),
                    Optional.of(new Publication(true, Label.FIXING, 8, "a".repeat(40)))
                            .filter(over -> body.contains("takes this pull request")),
                    Optional.empty());
            assertThat(cycle.holdNotice()).isEqualTo(body);
            assertThat(cycle.holdNotices()).contains(body);
        });
    }
}
