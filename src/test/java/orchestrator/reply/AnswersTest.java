package orchestrator.reply;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AnswersTest {
    @Test
    void eachAnswerComesBackWholeHoweverItsLineIsDressed() {
        var random = new Random(17);
        var openers = List.of(
                "ANSWER %s: ",
                "**ANSWER %s:** ",
                "**Answer %s**:\n",
                "### ANSWER %s\n\n",
                "`ANSWER %s:`\r\n",
                "- Answer to thread #%s: ");
        var texts =
                List.of("No.", "One.\n\n- two", "So:\n```\nANSWER 2: quoted\nACK: quoted\n```", "Answer 42 is wrong.");
        var endings = List.of(
                "", "ACK: no change", "**ACK:**\nno change", "REPORT: READY\nANSWER 1: in the report\nREPORT: END");
        for (int i = 0; i < 200; i++) {
            var given = new HashMap<String, String>();
            var reply = new StringBuilder("Done.\n\n");
            for (var place : List.of("1", "2", "pull")) {
                var text = texts.get(random.nextInt(texts.size()));
                given.put(place, text);
                reply.append(openers.get(random.nextInt(openers.size())).formatted(place))
                        .append(text)
                        .append("\n\n");
            }
            var answers = Answers.of(reply + endings.get(random.nextInt(endings.size())), given.keySet());

            assertThat(answers.byPlace()).as("%s", reply).isEqualTo(given);
            assertThat(answers.rest()).isEqualTo("Done.");
        }
    }

    @Test
    void wordsForNoKnownPlaceAreNotLost() {
        assertThat(Answers.of("ANSWER 9: It is safe.\n\nACK: the caller checks it", List.of("1"))
                        .general())
                .isEqualTo("It is safe.\n\nthe caller checks it");
    }
}
