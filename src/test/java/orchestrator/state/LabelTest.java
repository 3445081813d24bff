package orchestrator.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.text.Json;
import orchestrator.world.Vectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class LabelTest {
    @TestFactory
    Stream<DynamicTest> readsAnIssuesStage() {
        return Vectors.each("label_reading", (input, expected) -> {
            var labels = Json.items(input.get("labels")).map(JsonNode::asText).toList();
            assertThat(Label.of(labels).map(Label::wireName).orElse(null))
                    .isEqualTo(expected.get("state").textValue());
            assertThat(Label.leaving(labels))
                    .containsExactlyInAnyOrderElementsOf(Json.items(expected.get("removed_on_relabel"))
                            .map(JsonNode::asText)
                            .toList());
        });
    }

    @Test
    void onlyTheEnforcingGuardRefusesAnUndeclaredMove() {
        Transitions.check(Optional.of(Label.READY), Label.DONE, Setting.Strictness.WARN);
        Transitions.check(Optional.of(Label.READY), Label.READY, Setting.Strictness.ENFORCE);

        assertThatThrownBy(() -> Transitions.check(Optional.of(Label.READY), Label.DONE, Setting.Strictness.ENFORCE))
                .hasMessageContaining("workflow:ready to done");
    }

    @Test
    void theDiagramInTheDocsHasExactlyTheDeclaredMoves() throws IOException {
        var page = Files.readString(Path.of("docs/workflow.md"));
        var drawn = new TreeSet<String>();
        Pattern.compile("(?m)^ +(\\S+) --> (\\w+)").matcher(page).results().forEach(move -> {
            // An arrow from the box stands for one from each stage in it.
            var sources = move.group(1).equals("building")
                    ? Arrays.stream(Label.values())
                            .filter(label -> label.published() || label == Label.IMPLEMENTING)
                            .map(Label::stage)
                    : Stream.of(move.group(1));
            sources.forEach(from -> drawn.add(from + " " + move.group(2)));
        });
        var declared = Stream.concat(
                        Stream.of(Optional.<Label>empty()),
                        Arrays.stream(Label.values()).map(Optional::of))
                .flatMap(from -> Transitions.from(from).stream()
                        .map(to -> from.map(Label::stage).orElse("[*]") + " " + to.stage()));

        assertThat(drawn).containsExactlyInAnyOrderElementsOf(declared.toList());
    }

    @Test
    void theDocsNameEveryPark() throws IOException {
        var page = Files.readString(Path.of("docs/workflow.md"));

        assertThat(EnumSet.complementOf(EnumSet.of(Park.FAILED_READING)))
                .allSatisfy(park ->
                        assertThat(page).withFailMessage(park::eventReason).contains("`" + park.eventReason() + "`"));
    }
}
