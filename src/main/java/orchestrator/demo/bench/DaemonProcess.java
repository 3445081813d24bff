package orchestrator.demo.bench;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import orchestrator.demo.github.PersonsGit;
import orchestrator.git.Git;
import orchestrator.process.Command;
import orchestrator.process.LightJvm;
import orchestrator.text.Disk;

/** The daemon in a JVM of its own, launched as run.sh launches it, so that its time and memory are its alone. */
final class DaemonProcess implements AutoCloseable {

    /** What the process holds at one moment. */
    record Footprint(long rssMb, long threads, long openFiles) {}

    private final Process process;
    private final Path log;

    DaemonProcess(Class<?> main, Path folder, Map<String, String> settings) {
        log = folder.resolve("daemon.log");
        // A copy, since a daemon that runs from its own checkout would fetch that checkout's remote.
        var code = Path.of(URI.create(
                main.getProtectionDomain().getCodeSource().getLocation().toString()));
        var copy = folder.resolve("installed");
        Git.output(new Command(
                List.of("cp", "-RTu", code.toString(), copy.toString()),
                folder,
                PersonsGit.ENVIRONMENT,
                Duration.ofMinutes(1)));
        var builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString());
        builder.command().addAll(LightJvm.options());
        builder.command().addAll(List.of("-cp", copy + ":" + System.getProperty("java.class.path"), main.getName()));
        builder.environment().clear();
        builder.environment().putAll(settings);
        builder.environment().put("LC_ALL", "C.UTF-8");
        process = Disk.unchecked(builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))::start);
    }

    /** Its own, and that of the children that have ended. */
    long cpuMillis() {
        var fields = proc("stat").replaceFirst(".*\\) ", "").split(" ", -1);
        return 10 * Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum();
    }

    long peakRssMb() {
        return status("VmHWM") / 1024;
    }

    Footprint footprint() {
        return new Footprint(
                status("VmRSS") / 1024,
                status("Threads"),
                Disk.list(Path.of("/proc/" + process.pid() + "/fd")).size());
    }

    /** Ends it at once, frozen or not. */
    void kill() {
        process.destroyForcibly();
        process.onExit().join();
    }

    void signal(String name) {
        if (process.isAlive()) {
            new Command(
                            List.of("/bin/sh", "-c", "kill -s $0 $1", name, Long.toString(process.pid())),
                            Path.of("/"),
                            Map.of(),
                            Duration.ofMinutes(1))
                    .run();
        }
    }

    boolean alive() {
        return process.isAlive();
    }

    String log() {
        return Disk.read(log).orElse("");
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    private long status(String name) {
        return Long.parseLong(proc("status").replaceFirst("(?s).*\n" + name + ":\\s*(\\d+).*", "$1"));
    }

    private String proc(String file) {
        return Disk.read(Path.of("/proc/" + process.pid(), file)).orElseThrow();
    }
}
