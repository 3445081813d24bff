package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.engine.Claims;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole daemon while the world misbehaves. None of it may cost work, a second run or a duplicate. */
class HostileWorldTest {
    @AutoClose
    private final World world = new World();

    @Test
    void everyKindOfBrokenAnswerInOneDeliveryCostsNothing() throws InterruptedException {
        var kinds = List.of(
                Fault.HTML,
                Fault.HALF_A_BODY,
                Fault.REFUSED,
                Fault.HUNG_UP,
                Fault.ANSWER_LOST,
                Fault.of(401, "Bad credentials"));
        var count = new AtomicInteger();
        var issue = world.open("Widget");
        world.repo.comment(issue, "", "From an account that was deleted since.");
        world.github.faults = request -> Optional.of(count.incrementAndGet())
                .filter(n -> n % 23 == 0)
                .map(n -> kinds.get(n / 23 % kinds.size()));
        world.env.put("WATCH_INTERVAL", "1");
        world.poll();
        world.await("ready to merge", () -> world.ready(issue));

        assertThat(count.get() / 23).isGreaterThanOrEqualTo(kinds.size());
        assertNothingTwice(issue, 4);
    }

    @Test
    void aNewTokenANewNameAndAFullDiskDuringARunCostNothing() {
        var tokenFile = world.deployment.folder.resolve("token");
        Disk.write(tokenFile, world.github.token);
        world.env.remove("GITHUB_TOKEN");
        world.env.put("ORCHESTRATOR_TOKEN_FILE", tokenFile.toString());
        var spool = world.wiring().configuration().stateDir().resolve("spool");
        var issue = duringTheDevelopersRun(running -> {
            world.github.token = "ghp_replaced";
            Disk.write(tokenFile, world.github.token);
            world.github.rename(world.repo, "other/gadgets");
            // A link to nowhere refuses every write, as a full disk does.
            Disk.delete(spool);
            Disk.unchecked(() -> Files.createSymbolicLink(spool, Path.of("nowhere")));
        });

        assertThat(world.stage(issue)).isEqualTo("validating");
        assertNothingTwice(issue, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"archived", "unreachable", "locked"})
    void workThatCannotBeWrittenWaitsUntilItCan(String how) {
        BiConsumer<LocalIssue, Boolean> block = (issue, on) -> {
            world.repo.archived = on && how.equals("archived");
            world.repo.reachable = !(on && how.equals("unreachable"));
            issue.locked = on && how.equals("locked");
        };
        var issue = duringTheDevelopersRun(running -> block.accept(running, true));
        assertThat(world.stage(issue)).isEqualTo("implementing");

        block.accept(issue, false);
        world.tick();

        assertThat(world.said(issue, "PR opened")).hasSize(1);
        assertThat(world.labelHistory(issue)).contains("validating");
        assertThat(world.ran("dev", "implementing")).hasSize(1);
        assertNothingTwice(issue, world.runs.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIssueThatGoesAwayDuringARunIsLeftAloneAndFreesItsSlot(boolean deleted) {
        var there = world.github.create("acme/other", "main");
        var moved = there.openIssue(World.MAINTAINER, "Widget", "");
        var issue = world.open("Goes", "workflow:decomposing");
        var next = world.open("Stays", "workflow:decomposing");
        world.script = run -> {
            issue.deleted = deleted;
            issue.transferredTo = deleted ? "" : world.github.url() + "/repos/acme/other/issues/1";
            return null;
        };
        world.tick();

        assertThat(world.stage(issue)).isEqualTo("decomposing");
        assertThat(moved.comments).isEmpty();
        assertThat(world.stage(next)).isEqualTo("ready");
    }

    @Test
    void aRepositoryThatHangsOrFailsHoldsUpNoOther() throws InterruptedException {
        world.deployment.repository("acme/hangs", "main", Map.of("a.txt", "a\n"));
        world.deployment.repository("acme/fails", "main", Map.of("a.txt", "a\n")).reachable = false;
        var released = new CompletableFuture<Boolean>();
        world.before(request -> request.path().contains("/hangs"), released::join);
        var issue = world.open("Widget");
        world.script = run -> ScriptedAgents.Reply.saying("Which colour?");
        try {
            world.poll();
            world.await("a question", () -> world.parked(issue));
        } finally {
            released.complete(true);
        }
        assertThat(world.runs).hasSize(1);
    }

    @Test
    void anIssueThatIsClaimedElsewhereIsSkippedUnreadWhileOthersGoOn() {
        var claimed = world.open("Claimed", "workflow:decomposing");
        var free = world.open("Free", "workflow:decomposing");
        new Claims(world.deployment.folder.resolve("worktrees"), world.repo.id).holding(claimed.number, () -> {
            world.tick();
            return true;
        });

        assertThat(world.requests).noneMatch(served -> served.request().path().matches(".*/issues/1(/.*)?"));
        assertThat(world.stage(free)).isEqualTo("ready");
    }

    @Test
    void aShutdownEndsTheAgentParksNothingAndStartsNoOtherRun() throws InterruptedException {
        var first = world.open("First", "workflow:decomposing");
        var second = world.open("Second", "workflow:decomposing");
        world.script = run -> run.behave().after("sleep 600");
        world.poll();
        world.await("an agent", () -> !world.runs.isEmpty());
        world.stop();

        assertThat(world.runs).hasSize(1);
        assertThat(List.of(first, second)).noneMatch(world::parked);
    }

    @Test
    void anAgentGetsItsProvidersKeyAndOurGitNameButNoOtherSecret() {
        var dump = world.deployment.folder.resolve("environment");
        var removed = List.of(
                "GH_TOKEN",
                "NPM_TOKEN",
                "KEY",
                "DB_PASSWORD",
                "AWS_SHARED_CREDENTIALS_FILE",
                "TLS_KEY_FILE",
                "PASSWORD_FILE",
                "DEVOPS_PAT_FILE",
                "SSH_AUTH_SOCK",
                "GIT_ASKPASS");
        var kept = List.of("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CONDA_PREFIX", "KEYBOARD", "MONKEY");
        Stream.concat(removed.stream(), kept.stream()).forEach(name -> world.env.put(name, "value-of-" + name));
        world.env.putAll(Map.of(
                "VIRTUAL_ENV",
                "/venv",
                "PATH",
                "/venv/bin:" + world.env.get("PATH"),
                "AGENT_GIT_NAME",
                "Robot",
                "GIT_AUTHOR_NAME",
                "Host"));
        world.script = run -> run.behave().after("env > " + dump);
        world.open("Widget", "workflow:decomposing");
        world.tick();

        var environment = Disk.read(dump).orElseThrow();
        assertThat(environment.lines().map(line -> line.replaceFirst("=.*", "")))
                .containsAll(kept)
                .doesNotContainAnyElementsOf(removed);
        assertThat(environment)
                .contains("GIT_AUTHOR_NAME=Robot", "GIT_COMMITTER_NAME=Robot")
                .doesNotContain("/venv", world.github.token);
        assertThat(world.wiring().configuration().secrets().commandEnvironment())
                .containsKey("CONDA_PREFIX")
                .doesNotContainKeys("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN");
    }

    private LocalIssue duringTheDevelopersRun(Consumer<LocalIssue> event) {
        var issue = world.open("Widget", "workflow:implementing");
        world.script = run -> {
            if (world.runs.size() == 1) {
                event.accept(issue);
            }
            return null;
        };
        world.tick();
        return issue;
    }

    private void assertNothingTwice(LocalIssue issue, int runs) {
        assertThat(world.parked(issue)).as("%s", world).isFalse();
        assertThat(world.runs).hasSize(runs);
        assertThat(world.repo.pulls()).hasSize(1);
        assertThat(world.repo.duplicates()).isEmpty();
    }
}
