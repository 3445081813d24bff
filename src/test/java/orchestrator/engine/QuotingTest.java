package orchestrator.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.arbitrary;
import static org.quicktheories.generators.SourceDSL.lists;

import java.util.List;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Text;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

class QuotingTest {
    @Test
    void quotedTextForgesNoMarkerMentionOrCommandLeaksNoSecretAndFitsAComment() {
        try (var w = new World()) {
            var quoting = new Quoting(w.wiring().configuration().secrets());
            var pieces = arbitrary()
                    .pick(
                            Markers.COMMENT,
                            "<",
                            "!--",
                            "@",
                            "octocat",
                            "&#64;",
                            "/orchestrator continue",
                            "\n",
                            "\r",
                            " ",
                            "```",
                            "`",
                            w.github.token,
                            "🚀",
                            "\n".repeat(9000),
                            "x".repeat(20_000));
            qt().withFixedSeed(7)
                    .withExamples(150)
                    .withShrinkCycles(50)
                    .forAll(lists().of(pieces).ofSizeBetween(0, 14).map(list -> String.join("", list)))
                    .checkAssert(text -> assertThat(
                                    List.of(quoting.words(text), quoting.output(text), quoting.code(text)))
                            .allSatisfy(quoted -> {
                                assertThat(quoted).doesNotContain("<!--", "&#64;", w.github.token, "/orchestrator ");
                                assertThat(quoted).doesNotContainPattern("(?<![A-Za-z0-9])@[A-Za-z]");
                                assertThat(Text.length(quoted)).isLessThan(PinnedCodec.LIMIT - 4096);
                            }));
            assertThat(quoting.words("Start " + "x".repeat(90_000) + " end?"))
                    .contains("Start", "characters cut", "end?");
        }
    }
}
