package orchestrator.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Scanner;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.config.Backend;
import orchestrator.demo.github.PersonsGit;
import orchestrator.git.Git;
import orchestrator.process.Command;
import orchestrator.process.Threads;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Disk;

/**
 * Stand-ins for the agent CLIs. Each is a real process: a small script that tells us over loopback what it was asked,
 * then runs the commands and prints the stream that we give it back.
 */
public final class ScriptedAgents implements AutoCloseable {
    private static final String PROGRAM = """
            #!/usr/bin/env bash
            exec 3<>/dev/tcp/127.0.0.1/%d
            { printf '%%s\\0' "${0##*/}" "$PWD" "$#" "$@"; cat; printf '\\0'; } >&3
            script=$(cat <&3)
            exec 3>&-
            eval "$script"
            """;

    /** One start of a CLI. */
    public record Call(Backend backend, Path directory, List<String> arguments, String prompt, String session) {
        public Optional<String> option(String... names) {
            return IntStream.range(1, arguments.size())
                    .filter(i -> List.of(names).contains(arguments.get(i - 1)))
                    .mapToObj(arguments::get)
                    .findFirst();
        }

        public Optional<String> resumed() {
            return option("--resume", "resume", "--conversation");
        }
    }

    /**
     * What the stand-in does.
     *
     * @param shell run in the worktree before anything is said
     * @param stream printed in place of a stream made from the text, if it is not empty
     * @param afterwards run after the result has been printed
     */
    public record Reply(String text, String shell, int exit, String stream, String afterwards) {
        public static Reply saying(String text) {
            return new Reply(text, "true", 0, "", "true");
        }

        public static Reply printing(String stream, int exit) {
            return new Reply("", "true", exit, stream, "true");
        }

        public Reply after(String commands) {
            return new Reply(text, commands, exit, stream, afterwards);
        }

        public Reply exiting(int status) {
            return new Reply(text, shell, status, stream, afterwards);
        }

        public Reply andThen(String commands) {
            return new Reply(text, shell, exit, stream, commands);
        }
    }

    private final Path folder;
    private final Function<Call, Reply> script;
    private final ServerSocket server;

    public ScriptedAgents(Path folder, Function<Call, Reply> script) {
        this.folder = folder;
        this.script = script;
        server = Disk.unchecked(() -> new ServerSocket(0, 64, InetAddress.getLoopbackAddress()));
        // Written by a child: a file that this JVM has open for writing while it forks cannot be executed.
        var install = "mkdir -p \"$0\" && cd \"$0\" && tee claude codex >agy && chmod +x claude codex agy";
        Git.output(new Command(
                        List.of("sh", "-c", install, folder.toString()),
                        Path.of("/"),
                        PersonsGit.ENVIRONMENT,
                        Duration.ofMinutes(1))
                .withInput(PROGRAM.formatted(server.getLocalPort()).getBytes(UTF_8)));
        Threads.IO.execute(this::accept);
    }

    /** The settings that make a daemon run these stand-ins. */
    public Map<String, String> settings() {
        return Arrays.stream(Backend.values())
                .collect(Collectors.toMap(
                        backend -> Descriptor.of(backend).programSetting().name(),
                        backend -> folder.resolve(backend.toString()).toString()));
    }

    public static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    @Override
    public void close() {
        Disk.close(server);
    }

    private void accept() {
        try {
            while (true) {
                var socket = server.accept();
                Threads.IO.execute(() -> answer(socket));
            }
        } catch (IOException closed) {
            // The stand-ins are no longer needed.
        }
    }

    private void answer(Socket socket) {
        try (socket) {
            var fields = new Scanner(socket.getInputStream(), UTF_8).useDelimiter("\0");
            var backend = Backend.valueOf(fields.next().toUpperCase(Locale.ROOT));
            var directory = Path.of(fields.next());
            var arguments = Stream.generate(fields::next)
                    .limit(Long.parseLong(fields.next()))
                    .toList();
            var asked = new Call(backend, directory, arguments, "", "");
            var prompt = asked.option("--print").orElseGet(fields::next);
            var call = new Call(
                    backend,
                    directory,
                    arguments,
                    prompt,
                    asked.resumed().orElseGet(() -> UUID.randomUUID().toString()));
            var reply = script.apply(call);
            var stream = reply.stream.isEmpty() ? stream(call, reply) : reply.stream;
            socket.getOutputStream()
                    .write("(%s\n) >&2 </dev/null\nprintf '%%s\\n' %s\n%s\nexit %d"
                            .formatted(reply.shell, quoted(stream), reply.afterwards, reply.exit)
                            .getBytes(UTF_8));
        } catch (IOException | NoSuchElementException killed) {
            // The stand-in was stopped before it had its answer.
        }
    }

    /** Each backend's stream is a resource named after it, which takes the session, the text and whether it failed. */
    private static String stream(Call call, Reply reply) {
        try (var template =
                requireNonNull(ScriptedAgents.class.getResourceAsStream("/scripted/" + call.backend + ".jsonl"))) {
            return new String(template.readAllBytes(), UTF_8)
                    .strip()
                    .formatted(call.session, CanonicalJson.quoted(reply.text), reply.exit != 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
