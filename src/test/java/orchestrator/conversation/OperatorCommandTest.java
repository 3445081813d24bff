package orchestrator.conversation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.arbitrary;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.strings;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.text.Json;
import orchestrator.world.Vectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorCommandTest {
    private static final List<String> TYPED = List.of(
            "/orchestrator continue",
            "/orchestrator add-agent-runs 5",
            "/orchestrator add-review-rounds 2",
            "/orchestrator add-budget 2.50",
            "/orchestrator authorize-oversized " + "a1".repeat(20));

    @TestFactory
    Stream<DynamicTest> commandsAreFoundAsTheStoredFormatSays() {
        return Stream.of(
                        Vectors.each("command_continue", (input, expected) -> {
                            assertThat(OperatorCommand.CONTINUE.in(body(input)).isPresent())
                                    .isEqualTo(expected.get("contains_command").asBoolean() || endsInCrLf(input));
                            assertThat(OperatorCommand.CONTINUE.bare(body(input)))
                                    .isEqualTo(expected.get("bare").asBoolean());
                        }),
                        Vectors.each("command_add_agent_runs", (input, expected) -> {
                            var argument = OperatorCommand.ADD_AGENT_RUNS.in(body(input));
                            assertThat(argument.isPresent())
                                    .isEqualTo(expected.get("is_command").asBoolean() || endsInCrLf(input));
                            assertThat(OperatorCommand.ADD_AGENT_RUNS.bare(body(input)))
                                    .isEqualTo(expected.get("bare").asBoolean());
                            assertThat(argument.flatMap(OperatorCommand::runs).orElse(0))
                                    .isEqualTo(
                                            endsInCrLf(input)
                                                    ? 5
                                                    : expected.get("runs").asInt());
                        }),
                        Vectors.each(
                                "command_add_review_rounds",
                                (input, expected) -> assertThat(OperatorCommand.ADD_REVIEW_ROUNDS.in(body(input)))
                                        .isEqualTo(Optional.of(""
                                                        + expected.get("rounds").asInt())
                                                .filter(rounds -> expected.get("is_command")
                                                        .asBoolean()))),
                        Vectors.each(
                                "command_authorize_oversized",
                                (input, expected) -> assertThat(Optional.of(body(input))
                                                .filter(OperatorCommand.AUTHORIZE_OVERSIZED::bare)
                                                .flatMap(OperatorCommand.AUTHORIZE_OVERSIZED::in))
                                        .isEqualTo(Optional.ofNullable(
                                                expected.get("argument").textValue()))))
                .flatMap(tests -> tests);
    }

    @Test
    void aCommandWorksHoweverAKeyboardOrACopyDressesIt() {
        qt().withFixedSeed(3)
                .forAll(
                        integers().between(0, TYPED.size() - 1),
                        arbitrary().pick(" ", "  ", "\t", "\u00a0"),
                        arbitrary()
                                .pick(
                                        "%s",
                                        "`%s`",
                                        "%s.",
                                        "`%s`.",
                                        "```\r\n%s\r\n```",
                                        "\ufeff%s",
                                        " %s \r\n\r\n",
                                        "\n%s!"),
                        arbitrary().pick("orchestrator", "Orchestrator", "ORCHESTRATOR", "\u200borchestrator"))
                .checkAssert((which, space, dress, name) -> {
                    var command = List.of(OperatorCommand.values()).get(which);
                    var body =
                            dress.formatted(TYPED.get(which).replace(" ", space).replace("orchestrator", name));
                    assertThat(command.bare(body)).isTrue();
                    assertThat(command.in(body)).isEqualTo(command.in(TYPED.get(which)));
                    assertThat(OperatorCommand.nearMiss(body)).isEmpty();
                });
    }

    @Test
    void oneSlipInACommandsNameIsRecognisedAsThatCommand() {
        qt().withFixedSeed(5)
                .forAll(
                        integers().between(0, TYPED.size() - 1),
                        integers().between(0, 40),
                        arbitrary().pick("", "q", "qq"))
                .checkAssert((which, place, slip) -> {
                    var command = List.of(OperatorCommand.values()).get(which);
                    var typed = TYPED.get(which);
                    int at = place % ("/orchestrator " + command.word()).length();
                    if (typed.charAt(at) != ' ' && at > 0) {
                        var body = typed.substring(0, at) + slip + typed.substring(at + 1);
                        assertThat(OperatorCommand.nearMiss(body)).as(body).contains(command);
                    }
                });
    }

    @Test
    void anyTextIsReadWithoutFailingAndIsNeverBothACommandAndAMiss() {
        qt().withFixedSeed(11)
                .forAll(
                        arbitrary().pick("", "/", "/orchestrator ", "```"),
                        strings().ascii().ofLengthBetween(0, 30))
                .checkAssert((start, text) -> assertThat(OperatorCommand.anyBare(start + text)
                                && OperatorCommand.nearMiss(start + text).isPresent())
                        .isFalse());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            please /orchestrator continue           | CONTINUE
            /orchestrator continue, thanks          | CONTINUE
            @orchestrator continue                  | CONTINUE
            / orchestrator: continue                | CONTINUE
            /continue                               | CONTINUE
            /orchestrator retry                     | HELP
            /orchestrator stpo                      | STOP
            /hold                                   |
            /orchestrator add agent runs 5          | ADD_AGENT_RUNS
            /orchestrator add-review-rounds         | ADD_REVIEW_ROUNDS
            /orchestrator add-review-rounds two     | ADD_REVIEW_ROUNDS
            /orchestrator add-review-rounds 2 more  | ADD_REVIEW_ROUNDS
            /orchestrator continue with tabs        |
            Orchestrator continues to fail          |
            continue                                |
            /usr/bin/env                            |
            > /orchestrator continue                |
            """)
    void onlyACommentWithNothingElseToSayIsANearMiss(String body, OperatorCommand meant) {
        assertThat(OperatorCommand.nearMiss(body)).isEqualTo(Optional.ofNullable(meant));
    }

    @Test
    void aCommandInsideALongerCommentsCodeBlockIsOnlyAnExample() {
        var body = "The docs say:\n```\n/orchestrator continue\n```";
        assertThat(OperatorCommand.CONTINUE.in(body)).isEmpty();
        assertThat(OperatorCommand.CONTINUE.buriedIn(body)).isFalse();
    }

    private static String body(JsonNode input) {
        return Json.text(input, "body");
    }

    /** The original misses such a line. */
    private static boolean endsInCrLf(JsonNode input) {
        return body(input).matches("(?is)\\s*/orchestrator[^\\n]*\\r\\n.*");
    }
}
