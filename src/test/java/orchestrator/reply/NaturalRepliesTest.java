package orchestrator.reply;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies as models write them, and the quotations that look like them. */
class NaturalRepliesTest {
    private static final String HEAD = "0123abc" + "d".repeat(33);

    private static final List<UnaryOperator<String>> EMPHASES = Stream.of(
                    "$1: $2",
                    "**$1: $2**",
                    "**$1:** $2",
                    "**$1**: $2",
                    "`$1: $2`",
                    "$1: `$2`",
                    "**`$1: $2`**",
                    "__$1: $2__",
                    "## $1: $2",
                    "$1: $2  \r")
            .<UnaryOperator<String>>map(form -> text -> text.replaceAll("(?m)^([A-Z]+): (.*)$", form))
            .toList();

    /** Every mix of emphasis, a fence and a closing sentence. */
    private static Stream<String> waysToWrite(String block) {
        return EMPHASES.stream()
                .map(emphasis -> emphasis.apply(block))
                .flatMap(text -> Stream.of(text, "```text\n" + text + "\n```", "~~~\n\n" + text + "\n~~~"))
                .flatMap(text -> Stream.of("", "\n\nTell me if you want more.", "\nWould you like anything else?")
                        .map(end -> "Done.\n\n" + text + end));
    }

    @Test
    void aReportIsReadInEveryForm() {
        var report = "Did it.\n```\nmake\n```\nNo risks.";
        assertThat(waysToWrite("REPORT: READY\n" + report + "\nREPORT: END"))
                .allSatisfy(reply -> assertThat(ReportReply.parse(reply)).isEqualTo(new ReportReply.Ready(report)));
    }

    @Test
    void oneLinersAreReadInEveryForm() {
        assertThat(waysToWrite("DOCS: NO_CHANGE"))
                .allSatisfy(reply -> assertThat(OneLiners.noDocsChange(reply)).contains("Done."));
        assertThat(waysToWrite("ACK: it is so already"))
                .allSatisfy(reply -> assertThat(OneLiners.ack(reply).orElseThrow())
                        .contains("it is so already")
                        .doesNotContain("*"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\nVERIFICATION: END\n\nVERIFICATION: RUN 0123abcd\n"})
    void aReviewIsReadInEveryForm(String betweenCommands) {
        var review = "VERIFICATION: RUN 0123abc\nCOMMAND: ls *.c\nEXIT: 0\na.c" + betweenCommands
                + "COMMAND: make\n\nEXIT: 0 (all passed)\nVERIFICATION: END\n\nVERDICT: APPROVED";
        assertThat(waysToWrite(review)).allSatisfy(reply -> {
            assertThat(Declaration.parse(reply)).isInstanceOfSatisfying(Declaration.Executed.class, executed -> {
                assertThat(executed.ranOn(HEAD) && !executed.ranOn("f" + HEAD)).isTrue();
                assertThat(executed.commands()).containsExactly(new Ran("ls *.c", 0, "a.c"), new Ran("make", 0, ""));
            });
            var judgement = OneLiners.verdict(reply).orElseThrow();
            assertThat(judgement.kind()).isEqualTo(VerdictKind.APPROVED);
            assertThat(Declaration.findings(judgement.findings())).isEqualTo("Done.");
        });
    }

    @Test
    void eachCommandMayHaveAFenceOfItsOwnButNotACommitOfItsOwn() {
        var step = "```\nCOMMAND: make\nEXIT: 0\nok\n```\n";
        assertThat(commands(step + step)).containsExactly(new Ran("make", 0, "ok"), new Ran("make", 0, "ok"));
        assertThat(Declaration.parse(declared(step) + "\n" + declared(step).replace("0123", "3210")))
                .isInstanceOf(Declaration.Unusable.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
            grep -rE 'TODO|FIXME' src 2>&1  ~ 1                ~ false
            cd src && git grep old | head   ~ 1                ~ false
            ./probe --help                  ~ 2 (exploratory)  ~ false
            make test                       ~ 1 (expected)     ~ true
            make test | grep PASS           ~ 1                ~ true
            cat list && make test           ~ 2                ~ true
            git diff --check                ~ 2                ~ true
            """)
    void onlyAFailedCheckCountsAgainstAnApproval(String command, String exit, boolean counts) {
        var failed = "COMMAND: " + command + "\nEXIT: " + exit + "\n";
        assertThat(commands(failed + "COMMAND: make\nEXIT: 0\n")).hasSize(counts ? 2 : 1);
        assertThat(commands(failed)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "> REPORT: READY\n> x\n> REPORT: END\n> ACK: yes\n> VERDICT: APPROVED\n> DOCS: NO_CHANGE",
                "`REPORT: READY` opens it\nand\n`REPORT: END` closes it.\n`ACK: yes` is for remarks.\n`DOCS: NO_CHANGE` would be wrong.",
                "The form is:\n```\nREPORT: READY\n<the report>\nREPORT: END\n```",
                "I would write:\n```\nREPORT: READY\nx\nREPORT: END\n```\nWhich database is meant?",
                "The log says:\n```\nstarting\nACK: 200\nDOCS: NO_CHANGE\nVERDICT: APPROVED\n```",
                "I cannot give VERDICT: APPROVED yet.",
                "**VERDICT: APPROVED** would be wrong here.",
                "DOCS: NO_CHANGE\n\nHowever, the README is wrong."
            })
    void aMarkerThatIsQuotedOrTalkedAboutDecidesNothing(String reply) {
        assertThat(ReportReply.parse(reply)).isNotInstanceOf(ReportReply.Ready.class);
        assertThat(List.of(OneLiners.ack(reply), OneLiners.verdict(reply), OneLiners.noDocsChange(reply)))
                .allMatch(Optional::isEmpty);
    }

    private static String declared(String steps) {
        return "VERIFICATION: RUN " + HEAD + "\n" + steps + "VERIFICATION: END";
    }

    private static List<Ran> commands(String steps) {
        return ((Declaration.Executed) Declaration.parse(declared(steps))).commands();
    }
}
