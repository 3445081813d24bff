package orchestrator.run;

import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;

class PromptsTest {
    @Test
    void aNewSessionIsToldOfOtherRepositoriesAndTheOperatorsInstructionsOnce() {
        try (var w = new World()) {
            var other = w.deployment.repository("acme/gadgets", "trunk", Map.of("README.md", "# gadgets\n"));
            w.env.put("EXTRA_INSTRUCTIONS", "Use {{title}} tabs, $1.");
            var issue = start(w, question(), question(), question());
            w.tick();
            w.pin(issue, state -> state.put("dev_resume_count", 10));
            w.repo.edit(issue, issue.title, "Keep {{body}} and " + w.github.token + ".");
            w.tick();

            assertThat(w.runs)
                    .hasSize(2)
                    .allSatisfy(run -> assertThat(run.prompt())
                            .containsOnlyOnce("- acme/gadgets: " + w.deployment.cloneOf(other) + " (base branch trunk)")
                            .containsOnlyOnce("Use {{title}} tabs, $1.")
                            .doesNotContain(w.github.token, "\n\n\n"));
            assertThat(last(w).prompt()).containsOnlyOnce("Keep {{body}} and ");

            w.env.put("EXPOSE_TRACKED_REPOS", "off");
            w.repo.edit(issue, issue.title, "");
            w.tick();
            assertThat(last(w).prompt()).contains("(no body)").doesNotContain("acme/gadgets");
        }
    }
}
