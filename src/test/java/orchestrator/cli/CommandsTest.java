package orchestrator.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.analytics.Board;
import orchestrator.analytics.OwnCommand;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.event.Wait;
import orchestrator.process.Command;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.Needs;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CommandsTest {
    @AutoClose
    private final World world = new World();

    private final Path worktrees = world.deployment.folder.resolve("worktrees");

    @Test
    void aBadCommandLineIsTwoAndABadSettingIsOneInEveryMode() {
        world.env.putAll(Map.of("POLL_INTERVAL", "soon", "CLAUDE_BIN", "echo", "CODEX_BIN", "echo"));
        world.env.put("REPOS", "acme/widgets|/no/such|main;acme/other|" + world.repo.git.directory() + "|main");
        assertThat(run("--help").exit()).isZero();
        assertThat(run("--version").out()).startsWith("orchestrator ");
        for (var line : List.of("--once --cleanup-terminal-artifacts", "--dry-run", "--once status", "demo --repo .")) {
            assertThat(run(line.split(" ")).exit()).as(line).isEqualTo(2);
        }
        for (var mode : List.of("--log-level=info", "--once", "--cleanup-terminal-artifacts", "status", "doctor")) {
            var ran = run(mode);
            assertThat(ran.exit()).as(mode).isEqualTo(1);
            assertThat(ran.errors()).contains("POLL_INTERVAL", "REPOS");
            assertThat(ran.out() + ran.errors()).contains("is not a directory", "is a bare repository");
        }
        assertThat(world.requests).isEmpty();
        assertThat(worktrees).doesNotExist();
    }

    @Test
    void doctorShowsWhereEachValueComesFromAndChangesNothing() {
        world.env.putAll(
                Map.of("CLAUDE_BIN", "echo", "CODEX_BIN", "echo", "SETUP_COMMANDS", "use " + world.github.token));
        var own = Path.of(world.env.get("HOME"), ".config/acme/widgets/.env");
        Disk.write(own, "VERIFY_COMMANDS=npm test");
        world.fail(
                request -> request.path().matches(".*/(check-runs|actions/runs)"),
                Fault.of(403, "Resource not accessible"));
        var before = Snapshots.of(world.deployment.folder);
        var ran = run("doctor");

        assertThat(ran.exit()).as(ran.out()).isZero();
        assertThat(ran.out().lines())
                .contains(
                        "ok    acme/widgets: VERIFY_COMMANDS=npm test (from " + own + ")",
                        "ok    acme/widgets: SETUP_COMMANDS=use *** (from the environment)",
                        "ok    acme/widgets: MAX_ADDED_LINES=4000 (from the default)",
                        "ok    acme/widgets clone: " + world.clonePath(),
                        "ok    acme/widgets push: allowed")
                .anyMatch(line -> line.matches("WARN  acme/widgets read checks: .*Fix: .*Actions.*"))
                .anyMatch(line -> line.matches("ok    acme/widgets write: .*Not tested: .*"))
                .anyMatch(line -> line.startsWith("WARN  sandbox: it is off"));
        assertThat(Snapshots.of(world.deployment.folder)).isEqualTo(before);
        assertThat(world.requests).noneMatch(served -> served.request().write());
    }

    @Test
    void doctorGivesTheFixBesideEachFailure() {
        world.env.putAll(Map.of("CLAUDE_BIN", "echo", "CODEX_BIN", "no-such-program"));
        world.env.put("REPOS", "acme/widgets|%s|trunk;acme/gone|%<s|main".formatted(world.clonePath()));
        new PersonsGit(world.clonePath()).run("config", "http.sslVerify", "false");
        world.fail(
                request -> "git-receive-pack".equals(request.query().get("service")),
                Fault.of(403, "Write access to repository not granted"));
        world.repo.archived = true;
        var ran = run("doctor");

        assertThat(ran.exit()).isEqualTo(1);
        assertThat(ran.out()).contains("FAIL  acme/widgets write: the repository is archived");
        assertThat(ran.errors().strip())
                .isEqualTo(
                        "Failed: codex, acme/widgets clone, acme/widgets push, acme/widgets write, acme/widgets base, "
                                + "acme/gone clone, acme/gone token");
        assertThat(ran.out().lines().filter(line -> line.startsWith("FAIL")))
                .hasSize(7)
                .allMatch(line -> line.contains(". Fix: "));
    }

    @Test
    void withNoDaemonStatusReadsGitHubAndPutsPeopleFirst() {
        world.env.put("MAX_COST_PER_DAY_USD", "1");
        Disk.write(worktrees.resolve(".orchestrator/spend/" + LocalDate.now(world.clock)), "1.5\nnull\n");
        world.pin(
                world.open("Busy \033[2J", "workflow:implementing"),
                state -> state.putArray("issue_cost_sources").add("unknown-price"));
        world.pin(
                world.open("Stuck", "workflow:validating"),
                state -> state.put("awaiting_human", true)
                        .put("park_reason", "verify_failed")
                        .put("agent_runs_used", 3)
                        .put("issue_total_cost_usd", 1.5));
        world.open("Not ours");
        world.clock.skip(Duration.ofMinutes(5));

        assertThat(run("status")
                        .out()
                        .replace(world.github.url(), "GITHUB")
                        .replaceAll("for \\d+\\w( \\d+m)?", "for T"))
                .isEqualTo("""
                No daemon is running, so this was read from GitHub.

                Needs a person
                  acme/widgets#2  Stuck
                      validating for T, 3 runs, $1.50
                      A verify command failed. Reply `/orchestrator continue` to try again.
                      GITHUB/acme/widgets/issues/2

                In progress
                  acme/widgets#1  Busy  [2J
                      implementing for T, 0 runs, cost unknown
                      Waits for a daemon.

                Spent today: $1.50 of $1.00, and 1 run of unknown cost. The daily cap holds new runs for T
                """);
        var issues = Json.parse(run("status", "--json").out()).path("issues");
        assertThat(issues.findValuesAsText("cost_usd")).containsExactly("1.5", "null");
        assertThat(world.requests).noneMatch(served -> served.request().write());

        world.fail(request -> true, Fault.REFUSED);
        var down = run("status");
        assertThat(down.exit()).isEqualTo(3);
        assertThat(down.out()).contains("acme/widgets could not be read").doesNotContain("No live issues");
    }

    @Test
    void besideADaemonStatusCostsNoRequest() {
        var now = world.clock.instant();
        var standing = new Event.Standing("Add it", "fixing", true, Wait.NONE, List.of(), 7, 2, 0.25, now);
        var running =
                new Board.Running("developer", "claude", now.minusSeconds(200), "Bash: make", now.minusSeconds(70));
        var self = ProcessHandle.current();
        var board = new Board.Snapshot(
                self.pid(),
                self.info().startInstant().orElseThrow(),
                now,
                List.of(new Board.Card("acme/widgets", 4, "fixing", now.minusSeconds(3700), standing, running)),
                Map.of("acme/widgets", new Event.Quota(5000, 4321, now.plusSeconds(650))));
        Disk.write(
                worktrees.resolve(".orchestrator/boards/" + self.pid() + ".json"),
                Json.tree(board).toString());

        assertThat(run("status").out().replaceAll("\\b\\d+m\\b", "Nm").lines())
                .containsSubsequence(
                        "Running as process " + self.pid() + ".",
                        "      fixing for 1h Nm, pull request #7, 2 runs, $0.25",
                        "      developer (claude) running for Nm, last active Nm ago: Bash: make",
                        "Quota of acme/widgets: 4321 of 5000 requests left, renewed in Nm");
        assertThat(world.requests).isEmpty();
    }

    @Test
    void statusNamesAFullDisk() {
        var onASmallDisk = Stream.concat(
                Stream.of(
                        Needs.program("bwrap").toString(),
                        "--dev-bind",
                        "/",
                        "/",
                        "--size",
                        "4096",
                        "--tmpfs",
                        worktrees.toString(),
                        "sh",
                        "-c",
                        "head -c 4096 /dev/zero > \"$WORKTREES_DIR/filler\" && exec \"$@\"",
                        "sh"),
                OwnCommand.argv("status").stream());
        Disk.privateFolder(worktrees);
        assertThat(new Command(onASmallDisk.toList(), world.deployment.folder, world.env, Duration.ofMinutes(2))
                        .run()
                        .output())
                .contains("Warning: The disk is full. No space is left for " + worktrees + ".");
    }

    @Test
    void logsTakesAnIssueAsPeopleNameIt() {
        for (var name :
                List.of("7", "#7", "Acme/Widgets#7", "https://github.com/acme/widgets/issues/7#issuecomment-1")) {
            assertThat(run("logs", name).out())
                    .contains("No agent has worked on acme/widgets#7", "No daemon is running.");
        }
        assertThat(run("logs", "seven").errors()).startsWith("ISSUE must be a number");
        world.deployment.repository("acme/other", "main", Map.of("a", ""));
        assertThat(run("logs", "7").errors()).contains("owner/name#7", "acme/widgets, acme/other");
        assertThat(world.requests).isEmpty();
    }

    private InProcess run(String... arguments) {
        return InProcess.run(world, arguments);
    }
}
