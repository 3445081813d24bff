package orchestrator.analytics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import orchestrator.text.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogLineTest {
    @TempDir
    Path folder;

    @Test
    void aLineHoldsAWordJustWhenItsTextDoesInAnyLetterCase() throws IOException {
        var random = new Random(1);
        IntFunction<String> text = length -> random.ints(length, 0, 5)
                .mapToObj(letter -> List.of("a", "A", "b", "B", "é").get(letter))
                .collect(joining());
        var lines =
                Stream.generate(() -> text.apply(random.nextInt(30))).limit(300).toList();
        try (var file = FileChannel.open(Files.write(folder.resolve("lines"), lines))) {
            var expected = lines.iterator();
            LogLine.readAll(file, 0, line -> {
                var word = Text.lower(text.apply(random.nextInt(6))).replace("é", "");
                var written = expected.next();
                assertThat(LogLine.between(file, line.start(), line.end()).holds(word.getBytes(UTF_8)))
                        .as("%s in %s", word, written)
                        .isEqualTo(Text.lower(written).contains(word));
            });
            assertThat(expected.hasNext()).isFalse();
        }
    }
}
