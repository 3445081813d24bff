package orchestrator.conversation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ThanksTest {
    private static final List<String> THANKS = List.of(
            "LGTM, thanks!",
            "Thank you so much 🙏🏽",
            "**Looks good to me.**\r\n\r\n:shipit:",
            "👍",
            "+1",
            "ok",
            "Nice work @orchestrator-bot :)",
            "> Shall we?\n\nThanks for the quick fix ❤️",
            "\uFEFFApproved",
            "That’s great, well done",
            "Good plan.");

    private static final List<String> MORE = List.of(
            "Thanks, but rename it",
            "LGTM?",
            "not good",
            "👎",
            "No thanks",
            "Looks good once the tests pass",
            "yes",
            "fix",
            "fix this",
            "Good plan. I will look on Monday.",
            "thanks\n```\nrm it\n```",
            "Thanks for nothing",
            "-1",
            "/orchestrator continue",
            "Danke, aber nein",
            "![shot](a.png)");

    @Test
    void onlyThanksAndApprovalCount() {
        assertThat(THANKS).allMatch(Thanks::only);
        assertThat(MORE).noneMatch(Thanks::only);
        assertThat(List.of("", "@someone", "> thanks", "thanks ".repeat(10_000)))
                .noneMatch(Thanks::only);
    }

    @Test
    void noAmountOfThanksHidesARequest() {
        var random = new Random(1);
        for (int i = 0; i < 500; i++) {
            var parts = new ArrayList<String>();
            random.ints(1 + random.nextInt(4), 0, THANKS.size()).forEach(n -> parts.add(THANKS.get(n)));
            assertThat(Thanks.only(String.join("\n", parts))).as("%s", parts).isTrue();
            parts.add(random.nextInt(parts.size() + 1), "Please rename it.");
            assertThat(Thanks.only(String.join("\n", parts))).as("%s", parts).isFalse();
        }
    }
}
