package orchestrator.reply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.lists;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quicktheories.core.Gen;
import org.quicktheories.generators.Generate;

class ReplyGrammarTest {
    private static final String HEAD = "a".repeat(40);
    private static final String DIGEST = "b".repeat(64);
    private static final String RUN = "VERIFICATION: RUN " + HEAD + "\n";
    private static final String END = "\nVERIFICATION: END";
    private static final String PULL = "REPORT: VERIFIED https://github.com/acme/notes/pull/12";
    private static final Gen<String> PROSE = lines(
            "Plain words.", "", "  indented", "1. a point", "> a quote", "see REPORT: READY", "é 🚀", "```sh\nls\n```");
    private static final Gen<String> NOISE = lines(
            RUN.strip(),
            END.strip(),
            "COMMAND: make",
            "COMMAND:",
            " EXIT: 0",
            "EXIT: 1\r",
            "EXIT:",
            "```",
            "~~~",
            "- ```",
            "",
            "words",
            "REPORT: READY",
            "REPORT: END",
            "ACK:",
            "VERDICT: APPROVED",
            "`",
            "\"",
            "\u2028",
            "DOCS: NO_CHANGE");

    private static Gen<String> lines(String... choices) {
        return lists().of(Generate.pick(List.of(choices))).ofSizeBetween(0, 12).map(lines -> String.join("\n", lines));
    }

    @Test
    void aReportIsTheTextBetweenItsMarkers() {
        qt().withFixedSeed(1).withExamples(300).forAll(PROSE, PROSE).checkAssert((before, inside) -> {
            var text = "  First.\n" + inside + "\nLast.";
            assertThat(ReportReply.parse(before + "\n   REPORT: READY \r\n\n" + text + "\r\n\nREPORT: END\r\n\n"))
                    .isEqualTo(new ReportReply.Ready(text));
            assertThat(ReportReply.parse(before + "\nreport: ready\n" + inside)).isEqualTo(new ReportReply.None());
        });
    }

    @Test
    void aVerifiedReportNamesACommentOrTheDescription() {
        assertThat(ReportReply.parse(PULL + "#issuecomment-5000000345\tsha256:" + DIGEST))
                .isEqualTo(new ReportReply.Verified("acme/notes", 12, 5_000_000_345L, DIGEST));
        assertThat(ReportReply.parse("Done.\n" + PULL + " sha256:" + DIGEST))
                .isEqualTo(new ReportReply.Verified("acme/notes", 12, null, DIGEST));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "REPORT: READY\n \nREPORT: END",
                "REPORT: READY\nx",
                "REPORT: READY\nx\nREPORT: END\nWhich database should it use?",
                "\tREPORT: READY\nx\nREPORT: END",
                "    REPORT: READY\nx\nREPORT: END",
                "ack: fine\nREPORT: READY\nx\nREPORT: END",
                "```\nREPORT: READY\nx\nREPORT: END",
                "- ```\ncode\n  ```\nREPORT: READY\nx\nREPORT: END",
                "````\n```\nREPORT: READY\nx\nREPORT: END",
                "REPORT: READY\nREPORT: READY\nx\nREPORT: END",
                PULL + " sha256:abc",
                PULL + "#issuecomment-0 sha256:"
            })
    void aReportThatMissesItsFormIsMalformed(String reply) {
        assertThat(ReportReply.parse(reply)).isInstanceOf(ReportReply.Malformed.class);
    }

    @Test
    void theLastAckWinsAndNeedsAReason() {
        assertThat(OneLiners.ack("ACK: first\n  ack:\n second \r\nBye.")).contains("second");
        assertThat(List.of("ACK:  \n", "I could ACK: this"))
                .allMatch(reply -> OneLiners.ack(reply).isEmpty());
    }

    @Test
    void noDocsChangeStandsAloneOnTheLastLine() {
        assertThat(OneLiners.noDocsChange("Internal only.\n docs:no_change\r\n"))
                .contains("Internal only.");
        assertThat(List.of("DOCS: NO_CHANGE\nBut", "So DOCS: NO_CHANGE"))
                .allMatch(reply -> OneLiners.noDocsChange(reply).isEmpty());
    }

    @Test
    void theVerdictIsTheLastOneInTheReviewersOwnVoice() {
        assertThat(OneLiners.verdict("VERDICT: APPROVED\n1. No.\n**Verdict:** changes_requested\n> VERDICT: APPROVED"))
                .contains(new OneLiners.Judgement(VerdictKind.CHANGES_REQUESTED, "VERDICT: APPROVED\n1. No."));
        assertThat(OneLiners.verdict("Fine. VERDICT: APPROVED"))
                .contains(new OneLiners.Judgement(VerdictKind.APPROVED, "Fine."));
        assertThat(OneLiners.verdict("    x = a / b\n        ~~~~^~~\nVERDICT: CHANGES_REQUESTED\n"))
                .isPresent();
        assertThat(List.of(
                        "```\nVERDICT: CHANGES_REQUESTED\n```",
                        "~~~\nVERDICT: APPROVED",
                        "It prints \"VERDICT: APPROVED\".",
                        "End on `VERDICT: APPROVED`",
                        "VERDICT: APPROVED_MOSTLY"))
                .allMatch(reply -> OneLiners.verdict(reply).isEmpty());
    }

    @Test
    void aDeclarationKeepsEachCommandStatusAndOutput() {
        qt().withFixedSeed(2)
                .withExamples(300)
                .forAll(PROSE, integers().between(0, 255))
                .checkAssert((prose, exit) -> {
                    var output = "first\n" + prose + "\n last";
                    var reply = prose + "\n" + RUN + "\nCOMMAND:\tmake test \r\nEXIT: " + exit + "\n\n" + output
                            + "\n\n  COMMAND: true\nEXIT: 0" + END + "\nVERDICT: APPROVED";
                    assertThat(Declaration.parse(reply))
                            .isEqualTo(new Declaration.Executed(
                                    HEAD, List.of(new Ran("make test", exit, output), new Ran("true", 0, ""))));
                });
        assertThat(Declaration.parse("VERIFICATION: REUSED sha256:" + DIGEST))
                .isEqualTo(new Declaration.Reused(DIGEST));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "words\nCOMMAND: a\nEXIT: 0",
                "COMMAND: a",
                "COMMAND: \nEXIT: 0",
                "COMMAND: a\nEXIT: 256",
                "COMMAND: a\nEXIT: 00",
                "COMMAND: a\nEXIT: 0\nEXIT: 1",
                "COMMAND: a\nEXIT: 0\nVERDICT: APPROVED",
                "COMMAND: a\nEXIT: 0\n```\nCOMMAND: b\nEXIT: 0\n```",
                "COMMAND: a\nEXIT: 0\n~~~",
                "COMMAND: a\nEXIT: 0\nVERIFICATION: END"
            })
    void aDeclarationOutOfShapeDoesNotCount(String steps) {
        assertThat(Declaration.parse(RUN + steps + END)).isInstanceOf(Declaration.Unusable.class);
    }

    @Test
    void findingsKeepOnlyTheChecksThatDidNotPass() {
        assertThat(Declaration.findings("1. Fix it.\n" + RUN
                        + "COMMAND: a\nEXIT: 0\nfine\nCOMMAND: b\nEXIT: 2\nboom\nCOMMAND: c" + END))
                .isEqualTo("1. Fix it.\n\nThe check `b` exited with 2.\n\n```text\nboom\n```");
        assertThat(Declaration.findings(RUN + "COMMAND: a\nEXIT: 0\n1. Fix it."))
                .isEqualTo("1. Fix it.");
        assertThat(Declaration.findings(RUN + "COMMAND: a\nEXIT: 0\nfine" + END))
                .isEqualTo("The reviewer stated no findings.");
    }

    @Test
    void noReplyBreaksAParserAndFormattingFindingsTwiceChangesNothing() {
        qt().withFixedSeed(3).forAll(NOISE).checkAssert(reply -> {
            var findings = readEveryWay(reply);
            assertThat(Declaration.findings(findings)).isEqualTo(findings);
        });
    }

    /** A parser that is worse than linear would take minutes over any of these. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                " ",
                "\n",
                "`",
                "\"a",
                "- ",
                "ACK:\n",
                "VERDICT: ",
                "_",
                "so VERDICT: APPROVED ",
                "```\nCOMMAND: a\n```\n",
                "COMMAND: a\nEXIT: 1\n"
            })
    void aHugeReplyIsReadLikeAnyOther(String unit) {
        var bulk = unit.repeat(300_000 / unit.length());
        assertThat(readEveryWay(RUN + bulk + END + "\n1. Fix it.")).endsWith("1. Fix it.");
    }

    private static String readEveryWay(String reply) {
        ReportReply.parse(reply);
        Declaration.parse(reply);
        OneLiners.ack(reply);
        OneLiners.noDocsChange(reply);
        OneLiners.verdict(reply)
                .ifPresent(found -> assertThat(Declaration.unfenced(reply)).startsWith(found.findings()));
        return Declaration.findings(reply);
    }
}
