package orchestrator.analytics;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import orchestrator.event.IssueKey;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StepTextTest {
    @Test
    void whateverAToolWasGivenReadsBackAsItWasWritten() {
        var random = new Random(20);
        var bits = List.of("é", "\"", "\\", "\n", "\t", "😀", "a", " ", "\\u00e9", "{", "]", "/");
        for (int i = 0; i < 300; i++) {
            var text = random.ints(random.nextInt(20), 0, bits.size())
                    .mapToObj(bits::get)
                    .collect(joining());
            var json = CanonicalJson.spaced(
                    Json.object().put("command", "\033[1;31m" + text + "\033]8;;https://example.org\033\\"));
            assertThat(StepText.of(true, json)).containsExactly(new StepText.Piece("command", text));
            var cut = CanonicalJson.spaced(Json.object().put("command", text))
                    .replace("command", "com\n...[9 chars elided]...\nmand");
            assertThat(StepText.of(true, cut).get(0).text()).endsWith(text + "\"}");
        }
    }

    @Test
    void aFileOfJsonThatAToolPrintedStaysAsItIs() {
        assertThat(StepText.of(true, "{\n  \"a\": \"\\n\"\n}"))
                .containsExactly(new StepText.Piece("", "{\n  \"a\": \"\\n\"\n}"));
    }

    @Test
    void aStepLogKeepsItsEndWithinItsSize(@TempDir Path folder) {
        var log = StepLog.of(folder, new IssueKey("acme/..", 1));
        IntStream.range(0, 600)
                .forEach(i ->
                        log.add(new StepLog.Line("" + i, Instant.EPOCH, StepLog.Kind.RESULT, "", "x".repeat(4000))));
        assertThat(log.file().toFile().length()).isLessThan(1_100_000);
        assertThat(log.lines())
                .hasSizeGreaterThan(100)
                .last()
                .extracting(StepLog.Line::id)
                .isEqualTo("599");
        StepLog.sweep(folder, Instant.now().plus(Duration.ofHours(25)));
        assertThat(log.exists()).isFalse();
    }
}
