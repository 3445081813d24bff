package orchestrator.world;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.process.Command;
import org.junit.jupiter.api.Assumptions;

/** Programs that a test needs. Without one it is skipped with its reason, except in CI, where that is a failure. */
public final class Needs {
    private Needs() {}

    /** The program's path, found on PATH or in one of the extra folders. */
    public static Path program(String name, Path... extraFolders) {
        var found = Stream.concat(
                        Arrays.stream(System.getenv("PATH").split(":")).map(Path::of), Arrays.stream(extraFolders))
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
        that(found.isPresent(), name + " is not installed");
        return found.orElseThrow();
    }

    public static void bubblewrap() {
        var probe = new Command(
                        List.of(
                                program("bwrap").toString(),
                                "--dev-bind",
                                "/",
                                "/",
                                "--unshare-pid",
                                "--proc",
                                "/proc",
                                "true"),
                        Path.of("/"),
                        System.getenv(),
                        Duration.ofMinutes(1))
                .run();
        that(probe.ok(), "bubblewrap cannot run here: " + probe.errors());
    }

    public static void that(boolean holds, String otherwise) {
        assertThat(holds || !"true".equals(System.getenv("CI")))
                .withFailMessage(otherwise)
                .isTrue();
        Assumptions.assumeTrue(holds, otherwise);
    }
}
