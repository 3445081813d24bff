package orchestrator.conversation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PointersTest {
    private static Pointers in(String text) {
        return Pointers.in(text, URI.create("https://github.com"), "Acme/Widgets");
    }

    @Test
    void mentionsAndFilesAreFoundAsGitHubShowsThem() {
        var found = in("""
                See #1, (GH-2), ACME/widgets#3 and https://github.com/acme/widgets/pull/4#issuecomment-9.\r
                [that](https://github.com/other/repo/issues/5) but not `#6`, a#7, #8a, [#9](https://example.test/9) or https://example.test/a/b#10.
                <!-- such as #11 <img src="hidden.png"> -->

                ```
                #12 ![](code.png)
                ```
                ![a][ref] <IMG alt=x SRC='b.png'> https://github.com/user-attachments/files/1/log.txt.

                [ref]: a.png
                """);

        assertThat(found.mentions())
                .map(mention -> mention.repository() + "#" + mention.number())
                .containsExactly(
                        "acme/widgets#1", "acme/widgets#2", "acme/widgets#3", "acme/widgets#4", "other/repo#5");
        assertThat(found.files())
                .containsExactly("a.png", "b.png", "https://github.com/user-attachments/files/1/log.txt");
    }

    @Test
    void noTextAfterAMentionHidesItOrFailsTheReading() {
        var random = new Random(17);
        var pieces = List.of(
                "#",
                "99999999999",
                "![",
                "](",
                ")",
                "<img src=",
                "https://",
                "github.com/",
                "%",
                "`",
                "\n",
                "> ",
                "<!--",
                "[",
                " ");
        var texts = Stream.generate(
                () -> random.ints(40, 0, pieces.size()).mapToObj(pieces::get).collect(joining()));

        assertThat(Stream.concat(texts.limit(300), Stream.of(">".repeat(60_000))))
                .allMatch(text -> in("#1\n\n" + text).mentions().get(0).number() == 1);
    }
}
