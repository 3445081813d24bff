package orchestrator.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.jna.StringArray;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.text.Disk;

/** A JVM's options cannot change once it runs, and its defaults suit a server. So a bare one starts over with ours. */
public final class LightJvm {
    /** M_ARENA_MAX. */
    private static final int MOST_POOLS = -8;

    private LightJvm() {}

    public static List<String> options() {
        return Disk.unchecked(() -> {
            try (var in = requireNonNull(LightJvm.class.getResourceAsStream("/jvm.options"))) {
                return new String(in.readAllBytes(), UTF_8)
                        .lines()
                        .filter(line -> line.startsWith("-"))
                        .toList();
            }
        });
    }

    /**
     * Replaces this process, which keeps its id, its streams and its command line. It returns where the JVM was tuned
     * with an -XX option, as ours is, or cannot be replaced.
     */
    public static void become() {
        try {
            // Each byte is one character here, so an argument survives whatever the locale is.
            var typed = List.of(Files.readString(Path.of("/proc/self/cmdline"), StandardCharsets.ISO_8859_1)
                    .split("\0", -1));
            // run.sh names the file. It need not pay for loading the management classes.
            if (typed.get(1).endsWith("/jvm.options")) {
                return;
            }
            var given = ManagementFactory.getRuntimeMXBean().getInputArguments();
            if (given.stream().noneMatch(option -> option.startsWith("-XX:"))) {
                boolean sized = given.stream().anyMatch(LightJvm::sizesHeap);
                var ours = options().stream().filter(option -> !(sized && sizesHeap(option)));
                Libc.C.execv(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        new StringArray(
                                Stream.of(Stream.of(typed.get(0)), ours, typed.subList(1, typed.size() - 1).stream())
                                        .flatMap(words -> words)
                                        .toArray(String[]::new),
                                "ISO-8859-1"));
            }
        } catch (IOException | LinkageError notLinux) {
            // It runs as it is, only larger.
        }
    }

    /**
     * What can still be set once the JVM runs, however it was started. Its heap would grow long before it is full, and
     * each of our many idle threads would keep a pool of the C library's memory.
     */
    public static void growSlowly() {
        var flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (flags.getVMOption("MinHeapFreeRatio").getOrigin() == VMOption.Origin.DEFAULT) {
            flags.setVMOption("MinHeapFreeRatio", "10");
        }
        try {
            Libc.C.mallopt(MOST_POOLS, 2);
        } catch (UnsatisfiedLinkError notGlibc) {
            // Other C libraries have no such pools.
        }
    }

    private static boolean sizesHeap(String option) {
        return option.matches("-Xm[sx].*");
    }
}
