package orchestrator.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import orchestrator.cli.Wiring;
import orchestrator.process.Threads;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TrialTest {
    @AutoClose
    private final World mine = new World();

    @AutoClose
    private final Deployment deployment = new Deployment(Clock.systemUTC());

    private final List<String> lines = new CopyOnWriteArrayList<>();

    @Test
    void theUserAnswersAQuestionAndMayLeaveTheNextOneOpen() {
        var prompts = new CopyOnWriteArrayList<String>();
        try (var agents = new ScriptedAgents(deployment.folder.resolve("bin"), call -> {
            prompts.add(call.prompt());
            return ScriptedAgents.Reply.saying(prompts.size() == 1 ? "Which colour?" : "Which shade?");
        })) {
            var environment = new HashMap<>(agents.settings());
            environment.put("AGENT_SANDBOX", "off");
            var answers = new ArrayDeque<>(List.of("Teal.", ""));
            var order = Trial.Order.of(mine.clonePath().toString(), "Claude", " Paint it\r\n\r\nAll over. ");
            var trial = new Trial(deployment, order, environment, lines::add, () -> Optional.of(answers.remove()));
            var daemon = new Wiring(deployment.settings, Optional.empty(), Clock.systemUTC(), lines::add)
                    .daemon((origin, event) -> trial.hear(event));
            try (trial) {
                Threads.IO.execute(daemon::poll);
                assertThat(Threads.IO.submit(trial::play))
                        .succeedsWithin(Duration.ofMinutes(2))
                        .isEqualTo(false);
                assertThat(trial.hidden()).contains(mine.clonePath());
            } finally {
                daemon.stop();
            }
        }
        assertThat(prompts).hasSize(2).last().asString().contains("Teal.");
        assertThat(lines).containsSubsequence("    > Which colour?", "    > Which shade?", "Nothing was committed.");
    }

    @Test
    void aWrongOrderSaysWhatToGive() {
        var path = mine.clonePath().toString();
        assertThatThrownBy(() -> Trial.Order.of(path + "/missing", "claude", "Do it"))
                .hasMessageStartingWith("--repo must be a git checkout with a commit");
        assertThatThrownBy(() -> Trial.Order.of(path, "vim", "Do it")).hasMessageStartingWith("--agent must be");
        assertThatThrownBy(() -> Trial.Order.of(path, "codex", "x".repeat(60_001)))
                .hasMessageStartingWith("The task must have");
    }
}
