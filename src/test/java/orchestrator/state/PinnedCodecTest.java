package orchestrator.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.doubles;
import static org.quicktheories.generators.SourceDSL.lists;
import static org.quicktheories.generators.SourceDSL.strings;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import orchestrator.engine.Branch;
import orchestrator.engine.OwnComments;
import orchestrator.text.Digest;
import orchestrator.world.Vectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quicktheories.core.Gen;
import org.quicktheories.generators.Generate;

class PinnedCodecTest {
    private static final Key<Double> NUMBER = Key.of("number", Double.class);
    private static final Key<String> TEXT = Key.of("k", String.class);
    private static final Gen<String> AWKWARD_TEXT = lists().of(Generate.oneOf(
                    Generate.pick(List.of("-->", "<!--", "}", "\"", "\\", "\r\n", "\\u003e")),
                    strings().allPossible().ofLengthBetween(0, 4)))
            .ofSizeBetween(0, 12)
            .map(parts -> String.join("", parts));

    @TestFactory
    Stream<DynamicTest> rendersByteForByte() {
        return Vectors.each(
                "pinned_render",
                (input, expected) -> assertThat(PinnedCodec.render(new PinnedState((ObjectNode) input.get("state"))))
                        .isEqualTo(expected.get("body").asText()));
    }

    @TestFactory
    Stream<DynamicTest> escapesTheTerminatorOnlyWhileThatFits() {
        return Vectors.each("pinned_render_limit", (input, expected) -> {
            var state = TEXT.set(input.get("value_unit")
                            .asText()
                            .repeat(input.get("repeat").asInt()))
                    .apply(PinnedState.BLANK);
            assertThat(Digest.sha256(PinnedCodec.render(state)))
                    .isEqualTo(expected.get("sha256_of_body").asText());
        });
    }

    @TestFactory
    Stream<DynamicTest> tellsStateFromCorruptStateAndOtherComments() {
        return Vectors.each("pinned_parse", (input, expected) -> {
            var body = input.get("body").asText();
            boolean pinned = input.get("author").equals(input.get("token_login")) && PinnedCodec.isPinned(body);
            assertThat(pinned)
                    .isEqualTo(Set.of("state", "corrupt")
                            .contains(expected.get("result").asText()));
            assertThat(PinnedCodec.parse(body).filter(state -> pinned).<JsonNode>map(PinnedState::json))
                    .isEqualTo(Optional.ofNullable(expected.get("state")));
        });
    }

    @TestFactory
    Stream<DynamicTest> signsOurComments() {
        return Vectors.each(
                "comment_marker",
                (input, expected) -> assertThat(Markers.signed(input.get("text").asText()))
                        .isEqualTo(expected.get("body").asText()));
    }

    @Test
    void anyTextAndNumberReadsBackFromOneLineOfAscii() {
        qt().withFixedSeed(1)
                .forAll(AWKWARD_TEXT, doubles().between(-1e300, 1e300))
                .checkAssert((text, number) -> {
                    var state = TEXT.set(text).and(NUMBER.set(number)).apply(PinnedState.BLANK);
                    var body = PinnedCodec.render(state);

                    assertThat(body).matches("[ -~]*").containsOnlyOnce("-->");
                    var read = PinnedCodec.parse(body).orElseThrow();
                    assertThat(read.get(TEXT)).contains(text);
                    assertThat(read.get(NUMBER)).contains(number);
                });
    }

    @Test
    void noBodyMakesTheReaderThrow() {
        qt().withFixedSeed(2).forAll(AWKWARD_TEXT).checkAssert(text -> {
            var body = PinnedCodec.OPENING + " " + text + "-->";
            assertThat(PinnedCodec.parse(body).isEmpty() || PinnedCodec.isPinned(body))
                    .isTrue();
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "1.0", "\"1\"", "[1]"})
    void whatIsNoIntegerIsDamagedAndIsKept(String value) {
        var body = PinnedCodec.OPENING + " {\"from_the_future\": {\"a\": null}, \"pr_number\": " + value + "}-->";
        var state = PinnedCodec.parse(body).orElseThrow();

        assertThat(Branch.damagedPull(state)).contains("pr_number");
        assertThat(PinnedCodec.render(state)).isEqualTo(body);
    }

    @Test
    void onlyTheNewestOfOurCommentIdsAreKept() {
        var ids = LongStream.rangeClosed(1, 501).boxed().toList();
        var state =
                Change.each(ids, OwnComments::with).and(OwnComments.with(501)).apply(PinnedState.BLANK);

        assertThat(OwnComments.of(state).ids()).hasSize(500).doesNotContain(1L);
    }
}
