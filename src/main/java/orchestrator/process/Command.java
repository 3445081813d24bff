package orchestrator.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** A program to run, with its whole environment and its standard input. */
public record Command(
        List<String> argv, Path directory, Map<String, String> environment, InputStream input, Duration timeout) {
    private static final int MAX_OUTPUT_BYTES = 32 << 20;
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** How a short command ended. */
    public record Result(int exit, String output, String errors) {
        public boolean ok() {
            return exit == 0;
        }
    }

    /** Reads a command's output as it comes. */
    public interface Reader {
        void read(InputStream output) throws IOException;
    }

    public Command(List<String> argv, Path directory, Map<String, String> environment, Duration timeout) {
        this(argv, directory, environment, InputStream.nullInputStream(), timeout);
    }

    /** A program on this environment's PATH. Java would search that of its own process. */
    public static Optional<Path> find(String program, Map<String, String> environment) {
        return Arrays.stream(environment.getOrDefault("PATH", "").split(":"))
                .map(folder -> new File(folder, program))
                .filter(file -> file.isAbsolute() && file.isFile() && file.canExecute())
                .findFirst()
                .map(File::toPath);
    }

    public Command withInput(byte[] bytes) {
        return withInput(new ByteArrayInputStream(bytes));
    }

    public Command withInput(InputStream stream) {
        return new Command(argv, directory, environment, stream, timeout);
    }

    /** Runs one of our own tools to its end. Untrusted programs go through {@link Supervisor}. */
    public Result run() {
        var output = new AtomicReference<>("");
        var result = run(stream -> {
            var bytes = stream.readNBytes(MAX_OUTPUT_BYTES);
            if (stream.read() >= 0) {
                throw new IOException(this + " printed more than 32 MiB");
            }
            output.set(new String(bytes, UTF_8));
        });
        return new Result(result.exit(), requireNonNull(output.get()), result.errors());
    }

    /** Throws Unavailable when the command cannot start, runs out of time or is killed. */
    public Result run(Reader reader) {
        Process process;
        try {
            process = builder(argv).start();
        } catch (IOException e) {
            throw new Unavailable(argv.get(0) + " cannot be run: " + e.getMessage(), e);
        }
        try {
            feed(process);
            var errors = Threads.IO.submit(() -> new Tail().drain(process.getErrorStream()));
            var reading = Threads.IO.submit(() -> {
                try (var output = process.getInputStream()) {
                    reader.read(output);
                    return true;
                }
            });
            long deadline = System.nanoTime() + timeout.toNanos();
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new TimeoutException();
            }
            // Something that the program left behind may hold its pipes open.
            var left = Duration.ofNanos(deadline - System.nanoTime()).plus(GRACE);
            Threads.await(reading, left);
            if (process.exitValue() > 129 && process.exitValue() < 160) {
                throw new Unavailable(this + " was killed by signal " + (process.exitValue() - 128));
            }
            return new Result(
                    process.exitValue(), "", Threads.await(errors, left).text());
        } catch (TimeoutException e) {
            throw new Unavailable(this + " took longer than " + timeout.toSeconds() + " s", e);
        } catch (InterruptedException e) {
            throw new Stopping(e);
        } finally {
            if (process.isAlive()) {
                end(Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                        .toList());
            }
        }
    }

    /** SIGTERM first, so that git takes its lock files with it. */
    private static void end(List<ProcessHandle> tree) {
        tree.forEach(ProcessHandle::destroy);
        Threads.IO.execute(() -> {
            Threads.sleep(GRACE);
            tree.forEach(ProcessHandle::destroyForcibly);
        });
    }

    ProcessBuilder builder(List<String> words) {
        var builder = new ProcessBuilder(words).directory(directory.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }

    void feed(Process process) {
        Threads.IO.execute(() -> {
            try (var stdin = process.getOutputStream()) {
                input.transferTo(stdin);
            } catch (IOException closedEarly) {
                // A program that did not want its input says so through its exit status.
            }
        });
    }

    /** Never the environment, which may hold a token. */
    @Override
    public String toString() {
        return String.join(" ", argv.subList(0, Math.min(2, argv.size())));
    }
}
