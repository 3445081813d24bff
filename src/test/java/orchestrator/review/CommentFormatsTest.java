package orchestrator.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.lists;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.reply.Ran;
import orchestrator.state.Markers;
import orchestrator.text.Json;
import orchestrator.world.Vectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.quicktheories.core.Gen;
import org.quicktheories.generators.Generate;

class CommentFormatsTest {
    private static final String COMMIT = "a".repeat(40);
    private static final String HASH = "b".repeat(64);
    private static final Gen<String> AWKWARD = lists().of(Generate.pick(List.of(
                    "ok",
                    " ",
                    "\n",
                    "\r\n",
                    "\n\n---\n\n",
                    "-->",
                    "<!--",
                    "`",
                    "``",
                    "\"",
                    "\\",
                    "%s",
                    "é",
                    "🚀",
                    "\u2028",
                    " -- exit 0")))
            .ofSizeBetween(0, 10)
            .map(parts -> String.join("", parts));

    @TestFactory
    Stream<DynamicTest> aReportInItsEarlierWordingIsRead() {
        return Vectors.each("developer_report", (input, expected) -> {
            var report = Json.read(input, ReportComment.class).orElseThrow();

            assertThat(ReportComment.parse(Json.text(expected, "body"))).contains(report);
        });
    }

    @TestFactory
    Stream<DynamicTest> anArtifactIsReadInBothEarlierLayouts() {
        return Vectors.each("verification_artifact", (input, expected) -> {
            var record = ((ObjectNode) input.deepCopy())
                    .put("repo", Json.text(input, "repository"))
                    .put("branch", "orchestrator/issue-7")
                    .put("sha", Json.text(input, "head"));
            record.set("subject", Json.tree(new Subject(12, Json.text(input, "subject"), HASH, null, null)));
            var evidence = Json.read(record, Evidence.class).orElseThrow();
            var artifact = new ArtifactComment(evidence);
            assertThat(List.of(artifact.text(), artifact.digest(), artifact.releasedBody()))
                    .containsExactly(
                            Json.text(expected, "evidence_text"),
                            Json.text(expected, "content"),
                            Json.text(expected, "body"));
            for (var layout : List.of("body", "legacy_body")) {
                assertThat(ArtifactComment.read(evidence.postedAs(1L), Json.text(expected, layout))
                                .map(Evidence::ran))
                        .contains(evidence.ran());
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> theVerifySettingsHaveOneDigest() {
        return Vectors.each(
                "verification_context",
                (input, expected) -> assertThat(EvidenceFile.context(
                                Json.items(input.get("commands"))
                                        .map(JsonNode::asText)
                                        .toList(),
                                Duration.ofSeconds(input.get("timeout").asLong())))
                        .isEqualTo(Json.text(expected, "context")));
    }

    @TestFactory
    Stream<DynamicTest> findingsHaveAReceiptOfTheirRoundSubjectAndEvidence() {
        return Vectors.each("review_feedback_receipt", (input, expected) -> {
            var record = ((ObjectNode) input.deepCopy())
                    .put("verdict", "changes_requested")
                    .put("feedback", "Any words.");
            assertThat(Json.read(record, Verdict.class).map(Verdict::receipt)).contains(Json.text(expected, "marker"));
        });
    }

    @Test
    void anyReportReadsBackAndNoEditOfItDoes() {
        qt().withFixedSeed(1)
                .withExamples(300)
                .forAll(AWKWARD, integers().allPositive())
                .checkAssert((text, place) -> {
                    var report = new ReportComment("issue-1-report-1", 2, 1, COMMIT, HASH, "x" + text);
                    assertThat(ReportComment.parse(report.body())).contains(report);
                    assertThat(ReportComment.parse(edited(report.body(), place)))
                            .isEmpty();
                });
    }

    @Test
    void anyPublishableArtifactReadsBackAndNoEditOfItDoes() {
        qt().withFixedSeed(2)
                .withExamples(300)
                .forAll(AWKWARD, AWKWARD, integers().allPositive())
                .checkAssert((command, output, place) -> {
                    var evidence = evidence(
                            new Ran("make" + command.replaceAll("[`\r\n]", ""), place % 3, output),
                            new Ran("true", 0, ""));
                    var artifact = new ArtifactComment(evidence);
                    var recorded = evidence.postedAs(1L);
                    for (var body : artifact.publishable()
                            ? List.of(artifact.body(), artifact.legacyBody())
                            : List.<String>of()) {
                        assertThat(ArtifactComment.read(recorded, body).map(Evidence::ran))
                                .contains(evidence.ran());
                        assertThat(ArtifactComment.read(recorded, edited(body, place)))
                                .isEmpty();
                    }
                });
    }

    @Test
    void peopleSeeAShortIdAndTheOutputInAFold() {
        var shown = Markers.without(new ArtifactComment(evidence(new Ran("make", 2, "\033[31mred\033[0m\r\n"))).body());
        assertThat(shown)
                .containsSubsequence(
                        "Checks on aaaaaaa: 1 of 1 failed",
                        "<details>",
                        "`make` failed with exit status 2.",
                        "```text\nred\n```",
                        "</details>");
        assertThat(new ArtifactComment(evidence(new Ran("make", 0, "x".repeat(62_000)))).publishable())
                .isTrue();
    }

    @Test
    void whatTheFormatCannotCarryIsNotPublished() {
        assertThat(List.of(
                        new Ran(" ", 0, ""),
                        new Ran("echo `id`", 0, ""),
                        new Ran("a\nb", 0, ""),
                        new Ran("make", 0, "ok\u2028  ```"),
                        new Ran("make", 0, Markers.COMMENT),
                        new Ran("make", 0, "é".repeat(11_000))))
                .noneMatch(ran -> new ArtifactComment(evidence(ran)).publishable());
    }

    private static String edited(String body, int place) {
        return new StringBuilder(body).insert(place % body.length(), '§').toString();
    }

    private static Evidence evidence(Ran... commands) {
        return new Evidence(
                "acme/widgets",
                2,
                "branch",
                COMMIT,
                HASH,
                "receipt",
                1,
                new Subject(2, COMMIT, HASH, 1, HASH),
                Evidence.Source.REVIEWER_REPORTED,
                COMMIT,
                COMMIT,
                HASH,
                List.of(commands),
                null,
                null,
                null,
                null);
    }
}
