package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.process.Command;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The clone's Git LFS objects, and their way to and from the server. Transfers run in a scratch repository. */
record LfsStore(Clone repository) {
    static final int MAX_POINTER_BYTES = 1024;

    private static final Logger LOG = LoggerFactory.getLogger(LfsStore.class);
    private static final int UPLOADS_AT_ONCE = 500;
    private static final Pattern POINTER = Pattern.compile(
            "version https://git-lfs\\.github\\.com/spec/v1\\r?\\n(?:ext-.*\\r?\\n)*oid sha256:([0-9a-f]{64})\\r?\\nsize \\d+\\s*");

    /** Failures that another try may not meet. */
    private static final Pattern PASSING = Pattern.compile(
            "(?i)dial tcp|timeout|timed out|connection re|\\bEOF\\b|no such host|server error|HTTP 5\\d\\d|rate limit|try again");

    /** The object that a pointer file stands for. */
    static Optional<String> pointedAt(byte[] content) {
        var pointer = POINTER.matcher(new String(content, UTF_8));
        return pointer.matches() ? Optional.of(pointer.group(1)) : Optional.empty();
    }

    boolean installed() {
        return Command.find("git-lfs", repository.git().environment()).isPresent();
    }

    Path file(String object) {
        return folder().resolve("objects")
                .resolve(object.substring(0, 2))
                .resolve(object.substring(2, 4))
                .resolve(object);
    }

    boolean has(String object) {
        return Files.isRegularFile(file(object));
    }

    /** The settings that keep git-lfs to this store and our server, whatever a checkout's .lfsconfig says. */
    Map<String, String> settings() {
        return Map.of(
                "lfs.storage",
                folder().toString(),
                "lfs.url",
                repository.remote().url() + "/info/lfs");
    }

    /** Fetches the objects of a commit. What the server said, when it refused. */
    Optional<String> download(String commit) {
        return transfer(List.of("fetch", "origin", commit));
    }

    /** What the server said, when it refused. An object that is not here came from the server, or from nowhere. */
    Optional<String> upload(Collection<String> objects) {
        var here = objects.stream().filter(this::has).toList();
        if (!here.isEmpty() && !installed()) {
            return Optional.of(Lfs.MISSING);
        }
        return IntStream.iterate(0, from -> from < here.size(), from -> from + UPLOADS_AT_ONCE)
                .mapToObj(from -> here.subList(from, Math.min(here.size(), from + UPLOADS_AT_ONCE)))
                .flatMap(some ->
                        transfer(Stream.concat(Stream.of("push", "--object-id", "origin"), some.stream())
                                        .toList())
                                .stream())
                .findFirst();
    }

    /** Moves in the objects of a sandbox's git directory, each only under the name that its content gives it. */
    void takeFrom(Path gitDir) {
        Disk.list(gitDir.resolve("lfs/objects")).stream()
                .flatMap(folder -> Disk.list(folder).stream())
                .flatMap(folder -> Disk.list(folder).stream())
                .filter(Files::isRegularFile)
                .forEach(this::take);
        Disk.delete(gitDir.resolve("lfs"));
    }

    private void take(Path found) {
        var object = String.valueOf(found.getFileName());
        if (!object.matches("[0-9a-f]{64}") || has(object)) {
            return;
        }
        Disk.unchecked(() -> {
            var digest = Digest.start("SHA-256");
            try (var in = new DigestInputStream(Files.newInputStream(found), digest)) {
                in.transferTo(OutputStream.nullOutputStream());
            }
            if (!Digest.hex(digest.digest()).equals(object)) {
                LOG.warn("{} is not what its name says, and is left out", found);
                return found;
            }
            Files.createDirectories(requireNonNull(file(object).getParent()));
            return Files.move(found, file(object), StandardCopyOption.ATOMIC_MOVE);
        });
    }

    private Optional<String> transfer(List<String> arguments) {
        var remote = repository.remote();
        var settings = new HashMap<>(settings());
        settings.putAll(ofTheBase());
        settings.putAll(
                Map.of("remote.origin.url", remote.url(), "lfs.locksverify", "false", "lfs.transfer.maxretries", "2"));
        // Each object's own address comes with its own credentials, and a second header would spoil those.
        var scope = remote.url() + "/info/lfs/objects/batch";
        var command = Stream.concat(Stream.of("lfs"), arguments.stream()).toArray(String[]::new);
        var result = repository.inScratchRepository(
                git -> new GitServer(repository.target()).run(git, scope, settings, command));
        if (result.ok()) {
            return Optional.empty();
        }
        var said = Text.tail(result.errors().strip(), 1000);
        if (PASSING.matcher(said).find()) {
            throw new GitFailure("git lfs " + arguments.get(0) + " failed: " + said);
        }
        return Optional.of(said);
    }

    /** An agent could name any server, so only what people have merged counts. */
    private Map<String, String> ofTheBase() {
        var settings = new HashMap<>(repository
                .remote()
                .trackedBase()
                .map(base -> repository.git().settingsIn(base + ":.lfsconfig"))
                .orElse(Map.of()));
        settings.entrySet()
                .removeIf(setting -> !setting.getKey().matches("lfs\\.fetch(in|ex)clude")
                        && !(setting.getKey().equals("lfs.url")
                                && setting.getValue().matches("https?://.+")));
        return settings;
    }

    private Path folder() {
        return repository.gitDir().resolve("lfs");
    }
}
