package orchestrator.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** A JVM of its own, started with no options. */
class LightJvmTest {
    /** Says how it runs. Asked to, it then runs out of memory where nobody looks. */
    public static void main(String[] arguments) {
        LightJvm.become();
        System.out.printf(
                "%d %d %s%n",
                ProcessHandle.current().parent().orElseThrow().pid(),
                Runtime.getRuntime().maxMemory() >> 20,
                List.of(arguments));
        if (arguments.length == 1) {
            Thread.setDefaultUncaughtExceptionHandler(
                    (thread, error) -> Runtime.getRuntime().halt(70));
            var unused = Threads.IO.submit(() -> new long[1 << 27]);
            new Semaphore(0).acquireUninterruptibly();
        }
    }

    @Test
    void itBecomesSmallAndStaysOneProcessWithItsArguments() {
        assertThat(java(List.of(), "two words", "", "@ü").output())
                .matches(ProcessHandle.current().pid() + " 2[45]\\d \\[two words, , @ü]\n");
        assertThat(java(List.of("-Xmx400m")).output()).matches("\\d+ 3[89]\\d \\[]\n");
    }

    @Test
    void runningOutOfMemoryInAnyThreadEndsItWhateverItsOptions() {
        assertThat(java(List.of(), "exhaust").exit()).isEqualTo(3);
        assertThat(java(List.of("-XX:+UseSerialGC", "-Xmx64m"), "exhaust").exit())
                .isEqualTo(70);
    }

    private static Command.Result java(List<String> options, String... arguments) {
        var argv = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        argv.addAll(options);
        argv.addAll(List.of("-cp", System.getProperty("java.class.path"), LightJvmTest.class.getName()));
        argv.addAll(List.of(arguments));
        return new Command(argv, Path.of("."), Map.of("LC_ALL", "C.UTF-8"), Duration.ofMinutes(2)).run();
    }
}
