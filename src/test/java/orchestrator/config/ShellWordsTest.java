package orchestrator.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.arbitrary;
import static org.quicktheories.generators.SourceDSL.lists;

import java.util.List;
import java.util.function.UnaryOperator;
import orchestrator.demo.ScriptedAgents;
import org.junit.jupiter.api.Test;
import org.quicktheories.core.Gen;

class ShellWordsTest {
    private static final Gen<String> WORD = lists().of(
                    arbitrary().pick("a", " ", "\t", "'", "\"", "\\", ";", "#", "$x", "é"))
            .ofSizeBetween(1, 8)
            .map(parts -> String.join("", parts));
    private static final Gen<UnaryOperator<String>> QUOTING = arbitrary()
            .pick(List.of(
                    ScriptedAgents::quoted,
                    word -> '"' + word.replaceAll("[\"\\\\]", "\\\\$0") + '"',
                    word -> word.replaceAll("(?s).", "\\\\$0")));

    @Test
    void wordsComeBackFromEachWayOfQuotingThem() {
        qt().withFixedSeed(3)
                .withExamples(400)
                .forAll(
                        lists().of(WORD).ofSizeBetween(0, 5),
                        QUOTING,
                        arbitrary().pick(" ", "\t", "  "))
                .checkAssert((words, quoting, gap) -> assertThat(
                                ShellWords.split(words.stream().map(quoting).collect(joining(gap, gap, gap))))
                        .isEqualTo(words));
    }

    @Test
    void commandsAreSplitOnlyOutsideQuotes() {
        qt().withFixedSeed(4)
                .withExamples(400)
                .forAll(
                        lists().of(WORD).ofSizeBetween(0, 5),
                        QUOTING,
                        arbitrary().pick(";", "\n", " ; # it's off;"))
                .checkAssert((words, quoting, gap) -> {
                    var commands = words.stream()
                            .map(word -> "echo " + quoting.apply(word) + " end")
                            .toList();
                    assertThat(ShellWords.commands(String.join(gap, commands))).isEqualTo(commands);
                });
    }

    @Test
    void anyTextIsSplitOrRefusedWithItsReason() {
        qt().withFixedSeed(5).withExamples(400).forAll(WORD).checkAssert(text -> {
            try {
                assertThat(String.join("", ShellWords.split(text)).length()).isLessThanOrEqualTo(text.length());
            } catch (IllegalArgumentException e) {
                assertThat(e.getMessage()).matches("a ['\"] is never closed|it ends on a backslash");
            }
        });
    }

    @Test
    void anAgentSpecKeepsItsArguments() {
        var spec = AgentSpec.parse("Codex -m some-model -c 'effort=\"high\"' \"\" \"a\\b\"");
        assertThat(spec.backend()).isEqualTo(Backend.CODEX);
        assertThat(spec.arguments()).containsExactly("-m", "some-model", "-c", "effort=\"high\"", "", "a\\b");
        assertThat(spec.model()).contains("some-model");
    }
}
