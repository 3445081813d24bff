package orchestrator.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.lists;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Disk;
import orchestrator.world.Needs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes. Whether a descendant is alive is told by a lock that it holds for as long as it lives. */
class SandboxTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    @TempDir
    private Path folder;

    private final List<Path> hidden = new ArrayList<>();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTreeThatIsOverdueIsAskedToStopAndThenKilledWithItsStrays(boolean confined) {
        var script =
                "exec 9>held; flock 9; trap 'echo asked' TERM; (trap '' TERM; setsid sleep 600 & echo ready; sleep 600) & "
                        + "while :; do wait; done";

        var exit = run(
                sandbox(confined), script, LONG, () -> output.toString(UTF_8).contains("ready"));

        assertThat(exit.cause()).isEqualTo(Child.Cause.OVERDUE);
        assertThat(output.toString(UTF_8)).contains("asked");
        assertNobodyHolds();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAProgramLeavesRunningEndsWithIt(boolean confined) {
        var exit = run(sandbox(confined), "exec 9>held; flock 9; (sleep 600 &); exit 3", LONG, () -> false);

        assertThat(exit).isEqualTo(new Child.Exit(3, Child.Cause.ITSELF, ""));
        assertNobodyHolds();
    }

    @Test
    void aFloodOfErrorsIsKeptToItsEndAndATimeoutEndsAHang() {
        var flood = run(sandbox(false), "head -c 50000000 /dev/zero >&2; echo last words >&2", LONG, () -> false);
        var hang = run(sandbox(false), "sleep 600", Duration.ofMillis(1), () -> false);

        assertThat(flood.errors()).hasSize(65_536).endsWith("last words\n");
        assertThat(hang.cause()).isEqualTo(Child.Cause.OVERDUE);
    }

    @Test
    void aShutdownStopsWhatRunsAndStartsNothing() {
        var sandbox = sandbox(false);
        var exit = run(sandbox, "sleep 600", LONG, () -> {
            sandbox.stop();
            return false;
        });

        assertThat(exit.cause()).isEqualTo(Child.Cause.SHUTDOWN);
        assertThatThrownBy(() -> run(sandbox, "touch started", LONG, () -> false))
                .isInstanceOf(Stopping.class);
        assertThat(folder.resolve("started")).doesNotExist();
    }

    @Test
    void hiddenFilesFoldersAndTheDaemonsProcessCannotBeSeen() throws IOException {
        Disk.write(folder.resolve("token"), "secret");
        Disk.write(folder.resolve("keys/deep/key"), "secret");
        Disk.write(folder.resolve("plain"), "visible");
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("token"));
        Stream.of("link", "keys", "keys/deep/key", "absent")
                .map(folder::resolve)
                .forEach(hidden::add);

        run(sandbox(true), "cat token link keys/deep/key plain; cat /proc/[0-9]*/comm", LONG, () -> false);

        assertThat(output.toString(UTF_8)).startsWith("visible").doesNotContain("secret", "java");
        assertThat(folder.resolve("absent")).doesNotExist();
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

    private Sandbox sandbox(boolean confined) {
        if (confined) {
            Needs.bubblewrap();
        }
        return new Sandbox(confined, () -> hidden, folder.resolve("state"));
    }

    private Child.Exit run(Sandbox sandbox, String script, Duration timeout, BooleanSupplier overdue) {
        return sandbox.run(command(script, timeout), stream -> stream.transferTo(output), overdue);
    }

    private Command command(String script, Duration timeout) {
        Needs.program("flock");
        return new Command(List.of("sh", "-c", script), folder, PersonsGit.ENVIRONMENT, timeout);
    }

    private void assertNobodyHolds() {
        assertThat(command("flock -w 60 held true", LONG).run().ok()).isTrue();
    }
}
