package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import orchestrator.cli.Wiring;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SelfUpdateTest {
    @AutoClose
    private final World world = new World();

    private final LocalRepository source = world.github.create("acme/orchestrator", "main");
    private final Path checkout = world.deployment.folder.resolve("checkout");

    @BeforeEach
    void cloneTheSource() {
        source.commit("main", Map.of("src/main/A.java", "1"), "start");
        new PersonsGit(world.deployment.folder)
                .run("clone", "-q", source.git.directory().toString(), "checkout");
    }

    @Test
    void onlyAChangeToTheProgramPastTheStartingCommitIsAnUpdate() {
        assertThat(SelfUpdate.of(world.wiring().configuration())).isEmpty();
        var update = start();
        source.commit("main", Map.of("README.md", "words"), "docs");
        assertThat(update.available()).isFalse();
        source.commit("main", Map.of("src/main/A.java", "2"), "code");
        assertThat(update.available()).isTrue();

        // The launcher could not take that commit, so exiting for it again would never end.
        assertThat(start().available()).isFalse();

        new PersonsGit(checkout).run("commit", "-q", "--allow-empty", "-m", "diverged");
        var diverged = start();
        source.commit("main", Map.of("src/main/A.java", "3"), "more code");
        assertThat(diverged.available()).isFalse();
        Disk.delete(source.git.directory());
        assertThat(diverged.available()).isFalse();
    }

    @Test
    void theDaemonFinishesItsRunningWorkAndThenReturns() {
        world.env.put("POLL_INTERVAL", "1");
        var issue = world.open("In flight", "workflow:implementing");
        world.script = run -> {
            var update = source.commit("main", Map.of("src/main/A.java", "2"), "code");
            return ScriptedAgents.Reply.saying("Which colour?")
                    .after("until grep -qs %s %s; do sleep 0.1; done"
                            .formatted(update, checkout.resolve(".git/refs/remotes/origin/main")));
        };
        var daemon = wiring().daemon((origin, event) -> {});
        try {
            assertThat(Threads.IO.submit(daemon::poll)).succeedsWithin(Duration.ofMinutes(2));
            assertThat(world.said(issue, "Which colour?")).hasSize(1);
        } finally {
            daemon.stop();
        }
    }

    private SelfUpdate start() {
        return SelfUpdate.of(wiring().configuration()).orElseThrow();
    }

    private Wiring wiring() {
        return new Wiring(Map.copyOf(world.env), Optional.of(checkout), world.clock, warning -> {});
    }
}
