package orchestrator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import orchestrator.state.Markers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShortIdsTest {
    private static final String ID = "0123456789abcdef0123456789abcdef01234567";

    @Test
    void ourOwnSentencesGetShortIds() {
        var text = ShortIds.in("Ready at %s (%s).".formatted(ID, ID));
        assertThat(Markers.stripped(text)).isEqualTo("Ready at 0123456 (0123456).");
        assertThat(text).containsOnlyOnce(ID);
    }

    @ParameterizedTest
    @ValueSource(strings = {"`git reset %s`", "```\n%s\n```", "> %s", "https://host/commit/%s", "<!--a %s-->", "%s0"})
    void whatIsCopiedOrQuotedStaysWhole(String shape) {
        assertThat(ShortIds.in(shape.formatted(ID))).isEqualTo(shape.formatted(ID));
    }
}
