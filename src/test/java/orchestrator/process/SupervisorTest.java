package orchestrator.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.lists;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import orchestrator.agent.Replay;
import orchestrator.config.Confinement;
import orchestrator.demo.github.PersonsGit;
import orchestrator.sandbox.Job;
import orchestrator.sandbox.Sandbox;
import orchestrator.sandbox.Workplace;
import orchestrator.world.Needs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real processes. Whether a descendant is alive is told by a lock that it holds for as long as it lives. */
class SupervisorTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    @TempDir
    private Path folder;

    @TempDir
    private Path own;

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @ParameterizedTest
    @EnumSource
    void aTreeThatIsOverdueIsAskedToStopAndThenKilledWithItsStrays(Confinement confinement) {
        var script =
                "exec 9>held; flock 9; trap 'echo asked' TERM; (trap '' TERM; setsid sleep 600 & echo ready; sleep 600) & "
                        + "while :; do wait; done";

        var exit = run(confinement, script, LONG, () -> output.toString(UTF_8).contains("ready"));

        assertThat(exit.cause()).isEqualTo(Child.Cause.OVERDUE);
        assertThat(output.toString(UTF_8)).contains("asked");
        assertNobodyHolds();
    }

    @ParameterizedTest
    @EnumSource
    void whatAProgramLeavesRunningEndsWithIt(Confinement confinement) {
        var exit = run(confinement, "exec 9>held; flock 9; (sleep 600 &); exit 3", LONG, () -> false);

        assertThat(exit).isEqualTo(new Child.Exit(3, Child.Cause.ITSELF, ""));
        assertNobodyHolds();
    }

    @Test
    void aFloodOfErrorsIsKeptToItsEndAndATimeoutEndsAHang() {
        var flood = run(Confinement.OFF, "head -c 50000000 /dev/zero >&2; echo last words >&2", LONG, () -> false);
        var hang = run(Confinement.OFF, "sleep 600", Duration.ofMillis(1), () -> false);

        assertThat(flood.errors()).hasSize(65_536).endsWith("last words\n");
        assertThat(hang.cause()).isEqualTo(Child.Cause.OVERDUE);
    }

    @Test
    void aShutdownStopsWhatRunsAndStartsNothing() {
        var supervisor = new Supervisor();
        var exit = supervisor.run(command("sleep 600", LONG), false, stream -> {}, () -> {
            supervisor.stop();
            return false;
        });

        assertThat(exit.cause()).isEqualTo(Child.Cause.SHUTDOWN);
        assertThatThrownBy(() -> supervisor.run(command("touch started", LONG), false, stream -> {}, () -> false))
                .isInstanceOf(Stopping.class);
        assertThat(folder.resolve("started")).doesNotExist();
    }

    @Test
    void ourOwnToolIsKilledWhenItIgnoresItsTimeout() {
        var stubborn = command("trap '' TERM; exec 9>held; flock 9; sleep 600", Duration.ofMillis(300));

        assertThatThrownBy(stubborn::run).isInstanceOf(Unavailable.class).hasMessageContaining("took longer");
        assertNobodyHolds();
    }

    @Test
    void aLockExcludesOtherThreadsAndProcessesAndIsNotInherited() {
        try (var unused = FileLock.tryExclusive(folder.resolve("held")).orElseThrow()) {
            assertThat(FileLock.tryShared(folder.resolve("held"))).isEmpty();
            assertThat(command("flock -n held true", LONG).run().ok()).isFalse();
            assertThat(command("ls -l /proc/$$/fd", LONG).run().output()).doesNotContain("held");
        }
        assertNobodyHolds();
    }

    @Test
    void aTailIsTheEndOfWhatWasWrittenInWhateverPieces() {
        qt().withFixedSeed(1)
                .withExamples(30)
                .forAll(lists().of(integers().between(0, 70_000)).ofSizeBetween(0, 8))
                .checkAssert(sizes -> {
                    var tail = new Tail();
                    var all = new StringBuilder();
                    for (int size : sizes) {
                        var piece = Character.toString('a' + all.length() % 26).repeat(size);
                        tail.write(piece.getBytes(UTF_8), 0, size);
                        all.append(piece);
                    }
                    assertThat(tail.text()).isEqualTo(all.substring(Math.max(0, all.length() - 65_536)));
                });
    }

    private Child.Exit run(Confinement confinement, String script, Duration timeout, BooleanSupplier overdue) {
        Needs.program("flock");
        var replay = new Replay(folder.resolve("home"));
        replay.env.put("AGENT_SANDBOX", confinement.name());
        if (confinement != Confinement.OFF) {
            Needs.bubblewrap();
        }
        var configuration = replay.configuration();
        var place = Workplace.plain(configuration.settings(), folder, own);
        return new Sandbox(configuration, List.of())
                .run(Job.shell(place, script, timeout), stream -> stream.transferTo(output), overdue)
                .exit();
    }

    private Command command(String script, Duration timeout) {
        Needs.program("flock");
        return new Command(List.of("sh", "-c", script), folder, PersonsGit.ENVIRONMENT, timeout);
    }

    private void assertNobodyHolds() {
        assertThat(command("flock -w 60 held true", LONG).run().ok()).isTrue();
    }
}
