package orchestrator.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.arbitrary;
import static org.quicktheories.generators.SourceDSL.lists;
import static org.quicktheories.generators.SourceDSL.strings;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import orchestrator.text.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DotEnvTest {
    @TempDir
    Path folder;

    private final List<String> problems = new ArrayList<>();

    @Test
    void readsAFileAsPeopleWriteIt() {
        var lines = List.of(
                "\ufeff# a comment",
                "  export poll_interval = 5  # seconds",
                "POLL_INTERVAL=6",
                "DOUBLE=\"a # b\" # c",
                "SINGLE='$HOME \\n'",
                "HASH=a#b",
                "LIST=make; # skipped; make\u00a0test # why",
                "INNER=codex -c 'x=\"y # z\"'",
                "ENDS=\"./my tool\" --mode \"fast\"",
                "APOSTROPHE=don't # comment",
                "EMPTY= # nothing",
                "BARE");
        assertThat(DotEnv.parse(String.join("\r\n", lines), problems::add))
                .isEqualTo(Map.of(
                        "POLL_INTERVAL", "5",
                        "DOUBLE", "a # b",
                        "SINGLE", "$HOME \\n",
                        "HASH", "a#b",
                        "LIST", "make; # skipped; make test",
                        "INNER", "codex -c 'x=\"y # z\"'",
                        "ENDS", "\"./my tool\" --mode \"fast\"",
                        "APOSTROPHE", "don't",
                        "EMPTY", "",
                        "BARE", ""));
        assertThat(problems).isEmpty();
    }

    @Test
    void whatCannotBeReadIsNamedWithoutItsText() throws IOException {
        var file = folder.resolve(".env");
        assertThat(DotEnv.read(file, problems)).isEmpty();
        DotEnv.read(Files.writeString(file, "A=1\npassword: hunter2\n"), problems);
        DotEnv.read(Files.writeString(file, "A=1", StandardCharsets.UTF_16), problems);
        DotEnv.read(Files.writeString(file, "#".repeat((1 << 20) + 1)), problems);
        assertThat(problems)
                .containsExactly(
                        file + ", line 2: expected NAME=value on one line, or a # comment",
                        file + " must be saved as UTF-8",
                        file + " must be no larger than 1 MiB");
    }

    @Test
    void aQuotedValueComesBackWhateverSurroundsIt() {
        qt().withFixedSeed(1)
                .withExamples(300)
                .forAll(
                        strings().betweenCodePoints(' ', 0x17f).ofLengthBetween(0, 30),
                        arbitrary().pick("'", "\""),
                        arbitrary().pick("", "\ufeff", "export ", "\t", "\n\n# it's a note\n"),
                        arbitrary().pick("", "\r\n", "\r", "  ", " # it's \"noted\"", "\nNAME=later"))
                .checkAssert((text, quote, before, after) -> {
                    var value = text.replace(quote, "").replace('\u00a0', ' ');
                    assertThat(DotEnv.parse(before + "NAME=" + quote + value + quote + after, problems::add))
                            .isEqualTo(Map.of("NAME", value));
                });
    }

    @Test
    void everyLineOfAnyTextIsAValueACommentOrAProblem() {
        var pieces = arbitrary().pick("A", "=", " ", "#", "'", "\"", ";", "\\", "\0", "export ", "\t", "é");
        qt().withFixedSeed(2)
                .withExamples(500)
                .forAll(lists().of(pieces).ofSizeBetween(0, 12).map(parts -> String.join("", parts)))
                .checkAssert(line -> {
                    var found = new ArrayList<String>();
                    var values = DotEnv.parse(line, found::add);
                    boolean silent =
                            Text.trim(line).isEmpty() || Text.trim(line).startsWith("#");
                    assertThat(values.size() + found.size()).isEqualTo(silent ? 0 : 1);
                    assertThat(values.values()).allMatch(value -> line.contains(value) && !value.contains("\0"));
                });
    }

    @Test
    void aValueThatIsWrittenReadsBackAndLeavesTheRestAlone() {
        qt().withFixedSeed(5)
                .withExamples(300)
                .forAll(
                        lists().of(arbitrary().pick("a/b", "|", " ", "; ", " #", "'", "~", "é"))
                                .ofSizeBetween(0, 6)
                                .map(parts -> String.join("", parts)),
                        arbitrary()
                                .pick(
                                        "",
                                        "REPOS=",
                                        "repos",
                                        "export REPOS=\"x; y\" # noted",
                                        "REPOS= # noted",
                                        "# REPOS=old"),
                        arbitrary().pick("\n", "\r\n", "\r"),
                        arbitrary().pick("", "LAST=1"))
                .checkAssert((value, line, end, last) -> {
                    var before = "\ufeffFIRST=1" + end + line + end + last;
                    var after = DotEnv.with(before, Setting.REPOS, value);
                    var expected = new HashMap<>(DotEnv.parse(before, problems::add));
                    expected.put("REPOS", value);
                    assertThat(DotEnv.parse(after, problems::add)).isEqualTo(expected);
                    assertThat(after.contains("# noted")).isEqualTo(line.contains("# noted"));
                });
        assertThat(problems).isEmpty();
    }
}
