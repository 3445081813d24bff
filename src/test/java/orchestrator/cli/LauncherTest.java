package orchestrator.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.PersonsGit;
import orchestrator.process.Command;
import orchestrator.text.Disk;
import orchestrator.world.Needs;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** run.sh in a real clone, with stand-ins for Maven and Java, and the systemd units. */
class LauncherTest {
    /** The jar is a copy of the one source file, and a source that says broken does not build. */
    private static final String MAVEN = """
            #!/bin/sh
            echo build >>../calls
            grep -qv broken src/main/code && mkdir -p target && cp src/main/code target/orchestrator.jar
            """;

    /** Each launch notes its jar and arguments, then does what the next line of the plan says. */
    private static final String JAVA = """
            #!/bin/sh
            top=$(dirname "$0")/..
            while [ "$1" != -jar ]; do shift; done
            jar=$(cat "$2"); shift 2
            echo "$jar" "$@" >>"$top/calls"
            step=$(head -n 1 "$top/plan"); sed -i 1d "$top/plan"
            publish() { echo "$1" >"$top/origin/src/main/code"; git -C "$top/origin" commit -qam "$1"; }
            eval "${step:-exit 1}"
            """;

    @TempDir
    Path top;

    @BeforeEach
    void cloneTheProject() throws IOException {
        Map.of(
                        "origin/run.sh",
                        Files.readString(Path.of("run.sh")),
                        "origin/mvnw",
                        MAVEN,
                        "origin/pom.xml",
                        "",
                        "origin/.mvn/jvm.config",
                        "",
                        "origin/src/main/code",
                        "v1\n",
                        "java",
                        JAVA)
                .forEach((path, text) -> Disk.write(top.resolve(path), text));
        assertThat(shell("""
                mkdir bin && install java bin/ && cd origin && chmod +x run.sh mvnw && git init -qb trunk &&
                git add . && git commit -qm v1 && git clone -q . ../clone
                """).errors()).isEmpty();
        Disk.write(top.resolve("clone/.env"), "\ufeffexport ORCHESTRATOR_BASE_BRANCH = \"trunk\" # ours\r\n");
    }

    @Test
    void pollingIsUpdatedAndRelaunchedAndABrokenCommitLeavesTheLastGoodJar() {
        var ran = launch("", "publish v2; exit 0", "publish broken; exit 70", "exit 1");
        assertThat(ran.exit()).isEqualTo(1);
        assertThat(calls()).containsExactly("build", "v1", "build", "v2", "build", "v2");
        assertThat(ran.errors()).contains("the build failed, so the last good jar runs");
    }

    @Test
    void anyOtherCommandRunsOnceAsItIs() {
        assertThat(launch("--once", "publish v2; exit 0").exit()).isZero();
        assertThat(launch("status --json", "exit 70").exit()).isEqualTo(70);
        assertThat(launch("demo", "pwd").output().strip())
                .isEqualTo(Disk.unchecked(top::toRealPath).toString());
        assertThat(calls()).containsExactly("build", "v1 --once", "v1 status --json", "v1 demo");
    }

    @Test
    void aCheckoutThatCannotBeUpdatedIsLaunchedWithAWarning() {
        shell("git -C clone commit -qm mine --allow-empty && git -C origin commit -qm theirs --allow-empty");
        var diverged = launch("--log-level loud", "exit 2");
        assertThat(diverged.exit()).isEqualTo(2);
        assertThat(diverged.errors()).contains("trunk cannot be fast-forwarded");
        shell("git -C clone checkout -qb mine");
        assertThat(launch("", "exit 1").errors()).contains("the checkout is not on trunk");
        assertThat(calls()).containsExactly("build", "v1 --log-level loud", "v1");
    }

    @Test
    void aSignalReachesTheDaemonAndTheScriptWaitsForIt() {
        var ran =
                launch("", "trap 'echo stopped >>$top/calls; exit 143' TERM; kill $PPID; while sleep 0.1; do :; done");
        assertThat(ran.output()).isEqualTo("143\n");
        assertThat(calls()).containsExactly("build", "v1", "stopped");
    }

    @Test
    void theUnitsPassSystemdsOwnCheck() {
        var units = Disk.list(Path.of("systemd").toAbsolutePath());
        var ran = shell("XDG_RUNTIME_DIR=$PWD HOME=$PWD %s --user verify %s"
                .formatted(
                        Needs.program("systemd-analyze"),
                        units.stream()
                                .map(unit -> ScriptedAgents.quoted(unit.toString()))
                                .collect(joining(" "))));
        assertThat(units).hasSize(3);
        assertThat(ran.exit()).as(ran.errors()).isZero();
        assertThat(ran.errors()).doesNotContain("orchestrator");
    }

    /** A status that stands for a signal is printed, since Command takes it for a kill. */
    private Command.Result launch(String arguments, String... plan) {
        Disk.write(top.resolve("plan"), String.join("\n", plan) + "\n");
        return shell("JAVA_HOME=$PWD clone/run.sh " + arguments + "; s=$?; [ $s -lt 128 ] && exit $s; echo $s");
    }

    private List<String> calls() {
        return Disk.read(top.resolve("calls")).orElse("").lines().toList();
    }

    private Command.Result shell(String script) {
        return new Command(List.of("sh", "-c", script), top, PersonsGit.ENVIRONMENT, Duration.ofMinutes(2)).run();
    }
}
