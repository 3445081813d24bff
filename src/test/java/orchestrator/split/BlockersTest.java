package orchestrator.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.*;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockersTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Depends on #3                                     | [3]
            Text~depends on: #3, #4 and #5.~More              | [3, 4, 5]
            - [ ] **Blocked by** acme/widgets#3               | [3]
            Depends on https://github.com/acme/widgets/pull/8 | [8]
            Depends on #3, unlike #4                          | [3]
            Depends on other/repo#3                           | []
            It no longer depends on #3                        | []
            > Depends on #3                                   | []
            ```~Depends on #3~```                             | []
            <!--~Depends on #3~-->                            | []
            """)
    void onlyALineThatSaysSoNamesADependency(String body, String numbers) {
        assertThat(Blockers.namedIn(body.replace("~", "\r\n"), "acme/widgets")).hasToString(numbers);
    }

    @Test
    void nothingThatFollowsTheLineHidesItsNumber() {
        qt().withFixedSeed(7)
                .forAll(integers().between(1, 999_999_999), strings().ascii().ofLengthBetween(0, 40))
                .checkAssert((number, rest) -> assertThat(Blockers.namedIn("Depends on #" + number + " " + rest, "a/b"))
                        .startsWith(number));
    }
}
