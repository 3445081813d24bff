package orchestrator.dashboard.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HashSet;
import java.util.Random;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;

class FactsTest {
    @Test
    void pastItsLimitItForgetsTheEarliestRecordsAndSaysHowMany() {
        var facts = new Facts(100);

        for (int i = 0; i < 150; i++) {
            facts.add(
                    i,
                    Json.object()
                            .put("ts", Instant.ofEpochSecond(i).toString())
                            .put("repo", "a/b")
                            .put("issue", i / 10)
                            .put("event", "e"));
        }

        assertThat(facts.all()).hasSizeBetween(90, 100).hasSize(150 - (int) facts.forgotten());
        assertThat(facts.oldest()).contains(Instant.ofEpochSecond(facts.forgotten()));
        assertThat(facts.issues().stream().flatMap(issue -> issue.facts().stream()))
                .containsExactlyElementsOf(facts.all());
    }

    @Test
    void aSetOfHashesKnowsWhatItWasGivenAsItGrows() {
        var set = new LongSet();
        var plain = new HashSet<Long>();

        assertThat(new Random(9).longs(10_000, 2, 5000).allMatch(hash -> set.add(hash << 20) == plain.add(hash)))
                .isTrue();
    }
}
