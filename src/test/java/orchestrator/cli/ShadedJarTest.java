package orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import orchestrator.config.ShellWords;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.PersonsGit;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar as a user runs it: copied to an empty folder, and with no locale. */
class ShadedJarTest {
    @TempDir
    Path folder;

    @AutoClose
    private final World world = new World();

    private final List<Process> started = new ArrayList<>();
    private Path temporary;

    private record Ran(int exit, String output) {}

    @BeforeEach
    void copyTheJar() throws IOException {
        Files.copy(Path.of("target/orchestrator.jar"), folder.resolve("orchestrator.jar"));
        temporary = Files.createDirectory(folder.resolve("tmp"));
    }

    @AfterEach
    void leaveNothingRunning() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void helpAndVersionNeedNoSettingsAndMistakesHaveTheirExitCodes() throws Exception {
        var help = finish(start(Map.of("POLL_INTERVAL", "soon"), "--help"));
        assertThat(help.exit).isZero();
        assertThat(help.output).contains("--once", "--cleanup-terminal-artifacts", "doctor", "status", "demo");
        assertThat(finish(start(Map.of(), "--version")).output).matches("orchestrator \\d+\\.\\d+\\S*\n");
        assertThat(finish(start(Map.of(), "--twice")).exit).isEqualTo(2);

        Disk.write(home().resolve(".config/chipping-orchestrator/.env"), "WORKTREES_DIR=~/Bäume\nDEV_AGENT=vim");
        var refused = finish(start(Map.of(), "--once"));
        assertThat(refused.exit).isEqualTo(1);
        assertThat(refused.output)
                .contains("DEV_AGENT must be", "WORKTREES_DIR has a character outside ASCII", "LC_ALL=C.UTF-8");
    }

    @Test
    void theDemoTellsItsStoryAndLeavesNothing() throws Exception {
        var page = home().resolve("threads.html");
        var demo = finish(start(Map.of(), "demo", "--page", page.toString()));
        assertThat(page)
                .content(UTF_8)
                .containsSubsequence("Done", "<details><summary>", "Resolves #1", "<h2>How it was tested</h2>")
                .doesNotContain("<!--", "orchestrator-state", "&lt;");
        assertThat(demo.exit).as(demo.output).isZero();
        assertThat(demo.output)
                .containsSubsequence(
                        "Simulated", "opens pull request", "fails", "passes", "🔔", "merges #2", "greet.sh")
                .doesNotContain("WARNING", "ERROR");
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aDemoThatIsStoppedLeavesNothing() throws Exception {
        var demo = start(Map.of(), "demo");
        assertThat(demo.inputReader(UTF_8)
                        .lines()
                        .filter(line -> line.contains("planner"))
                        .findFirst())
                .isPresent();
        demo.toHandle().destroy();
        assertThat(finish(demo).exit).isEqualTo(143);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void theDemosDashboardShowsSampleHistoryUntilItIsStopped() throws Exception {
        var demo = start(Map.of(), "demo", "--dashboard");
        var url = demo.inputReader(UTF_8).readLine().replace("The dashboard is at ", "");
        try (var page = URI.create(url).resolve("/analytics").toURL().openStream()) {
            assertThat(new String(page.readAllBytes(), UTF_8)).containsIgnoringCase("sample");
        }
        demo.toHandle().destroy();
        assertThat(finish(demo).exit).isEqualTo(143);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void sigtermStopsTheDaemonAndItsAgent() throws Exception {
        Disk.write(
                home().resolve(".config/chipping-orchestrator/.env"),
                world.env.entrySet().stream()
                        .filter(setting -> !setting.getKey().matches("GITHUB_TOKEN|ORCHESTRATOR_SKIP_DOTENV"))
                        .map(setting -> setting + "\n")
                        .collect(joining()));
        Disk.write(home().resolve(".config/acme/widgets/token"), world.github.token);
        world.script = run -> ScriptedAgents.Reply.saying("Late.").after("sleep 600");
        var issue = world.open("Größe 要件", "workflow:implementing");
        var daemon = start(Map.of());
        world.await("the agent", () -> !world.runs.isEmpty());
        var children = daemon.descendants().toList();
        daemon.toHandle().destroy();

        var ended = finish(daemon);
        assertThat(ended.exit).as(ended.output).isEqualTo(143);
        assertThat(children)
                .isNotEmpty()
                .allMatch(child -> child.info().command().isEmpty());
        assertThat(world.runs.get(0).prompt()).contains("Größe 要件");
        assertThat(world.parked(issue)).isFalse();
        assertThat(world.deployment.folder.resolve("logs/orchestrator.log"))
                .content()
                .contains("polling");
    }

    @Test
    void aTokenThatCannotReadChecksIsWarnedOfOnce() throws Exception {
        world.env.put("DECOMPOSE", "off");
        world.fail(
                request -> request.path().matches(".*/(check-runs|actions/runs)"),
                Fault.of(403, "Resource not accessible"));
        var issues = List.of(world.open("One"), world.open("Two"));
        var daemon = start(world.env);
        world.await("both pings", () -> issues.stream().allMatch(world::ready));
        daemon.toHandle().destroy();

        assertThat(finish(daemon).output.lines().filter(line -> line.contains("cannot read checks")))
                .singleElement()
                .asString()
                .contains("WARNING", "acme/widgets", "Actions and Commit statuses");
    }

    @Test
    void aCleanupMakesNoLabelAndIsNoDaemonToStatus() throws Exception {
        var cleanup = finish(start(world.env, "--cleanup-terminal-artifacts"));

        assertThat(cleanup.exit).as(cleanup.output).isZero();
        assertThat(cleanup.output).contains("The cleanup is done");
        assertThat(world.requests).noneMatch(served -> served.request().write());
        assertThat(world.deployment.folder.resolve("worktrees/.orchestrator/boards"))
                .doesNotExist();
    }

    @Test
    void aTrialGivesABranchToFetchAndLeavesTheRepositoryAsItWas() throws Exception {
        var mine = world.clonePath();
        Disk.write(mine.resolve("uncommitted.txt"), "mine");
        var before = Snapshots.of(mine);
        var turns = new AtomicInteger();
        try (var agents = new ScriptedAgents(folder.resolve("bin"), call -> switch (turns.incrementAndGet()) {
            case 1 -> Replies.report("Added.").after(Replies.commit("widget.txt", "round\n", "feat: a widget"));
            case 2 -> Replies.verdict(call.directory(), "APPROVED", "Fine.", "true");
            default -> Replies.noDocs("None needed.");
        })) {
            var environment = new HashMap<>(agents.settings());
            // Settings for the user's real daemon, which must lead nowhere.
            world.env.forEach(environment::putIfAbsent);
            var trial =
                    finish(start(environment, "demo", "--repo", mine.toString(), "--agent", "codex", "Add a widget"));

            assertThat(trial.exit).as(trial.output).isZero();
            assertThat(trial.output).contains("+round", "Agent runs: 3.");
            assertThat(Snapshots.of(mine)).isEqualTo(before);
            assertThat(world.requests).isEmpty();
            var fetch = ShellWords.split(trial.output.substring(trial.output.lastIndexOf("fetch ")));
            new PersonsGit(mine).run(fetch.toArray(String[]::new));
            assertThat(new PersonsGit(mine).run("show", fetch.get(2).replaceFirst(".*:", "") + ":widget.txt"))
                    .isEqualTo("round");
            assertThat(Disk.list(temporary))
                    .containsExactly(Path.of(fetch.get(1)).getParent());
        }
    }

    private Path home() {
        return Path.of(world.env.get("HOME"));
    }

    private Process start(Map<String, String> environment, String... arguments) throws IOException {
        var argv = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-jar",
                "orchestrator.jar"));
        argv.addAll(List.of(arguments));
        var builder = new ProcessBuilder(argv).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("HOME", home().toString());
        builder.environment().putAll(environment);
        started.add(builder.start());
        return started.get(started.size() - 1);
    }

    private static Ran finish(Process process) throws Exception {
        var output = Threads.IO.submit(() ->
                process.inputReader(UTF_8).lines().map(line -> line + "\n").collect(joining()));
        var text = output.get(3, TimeUnit.MINUTES);
        return new Ran(process.waitFor(), text);
    }
}
