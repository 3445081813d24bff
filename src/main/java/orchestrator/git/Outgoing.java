package orchestrator.git;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a push would add to the server: every new commit, with its message, file names and files. It is read once, for
 * secrets and for pointers to LFS objects.
 */
final class Outgoing {
    private static final int CHUNK_BYTES = 1 << 20;

    private final Clone repository;
    private final List<String> published;

    /** Each secret, one char for each of its bytes, with what it is called. */
    private final Map<String, String> secrets = new HashMap<>();

    private final Map<String, String> found = new LinkedHashMap<>();
    private final Set<String> lfsObjects = new LinkedHashSet<>();

    /** The published commits are those that the server has already. */
    Outgoing(Clone repository, List<String> published, Map<String, String> known) {
        this.repository = repository;
        this.published = published;
        known.forEach((value, name) -> secrets.put(new String(value.getBytes(UTF_8), ISO_8859_1), name));
    }

    /** Uploads the commit's LFS objects, unless it must not be pushed. Empty when the push may go ahead. */
    Optional<Remote.Push> prepare(String commit) {
        read(commit);
        var leaks = found.entrySet().stream()
                .filter(hit -> !alreadyPublished(hit.getKey()))
                .map(hit -> secrets.get(hit.getKey()) + " is in " + hit.getValue())
                .toList();
        if (!leaks.isEmpty()) {
            return Optional.of(new Remote.Push.Rejected(
                    "It holds a secret, which must be taken out of every commit on the branch, not only the last.",
                    String.join("\n", leaks)));
        }
        return new LfsStore(repository)
                .upload(lfsObjects)
                .map(said -> new Remote.Push.Rejected("Its Git LFS files could not be uploaded.", said));
    }

    private void read(String commit) {
        repository.inScratchRepository(git -> {
            var range = Stream.concat(Stream.of(commit), published.stream().map("^"::concat));
            var objects = Git.output(git.command("rev-list", "--objects", "--stdin")
                    .withInput(range.collect(joining("\n", "", "\n")).getBytes(UTF_8)));
            if (!objects.isEmpty()) {
                Changes.read(
                        git.command("cat-file", "--batch=%(objectsize) %(objecttype) %(objectname) %(rest)")
                                .withInput(objects.getBytes(UTF_8)),
                        output -> readObjects(new BufferedInputStream(output)));
            }
            return objects;
        });
    }

    private void readObjects(InputStream stream) throws IOException {
        for (var header = line(stream); !header.isEmpty(); header = line(stream)) {
            var fields = header.split(" ", 4);
            if (fields.length < 4) {
                throw new GitFailure("an object to push is not on this host: " + header);
            }
            long size = Long.parseLong(fields[0]);
            var where = switch (fields[1]) {
                case "blob" -> fields[3];
                case "tree" -> "the name of a file";
                default -> "the message of " + fields[2];
            };
            if (size > LfsStore.MAX_POINTER_BYTES) {
                search(stream, size, where);
            } else {
                var content = stream.readNBytes((int) size);
                search(new ByteArrayInputStream(content), size, where);
                var object = LfsStore.pointedAt(content).filter(lfsObjects::add);
                if (object.isPresent()) {
                    searchLfs(object.get(), where);
                }
            }
            stream.skipNBytes(1);
        }
    }

    private void searchLfs(String object, String where) throws IOException {
        var file = new LfsStore(repository).file(object);
        if (Files.isRegularFile(file)) {
            try (var content = Files.newInputStream(file)) {
                search(content, Files.size(file), where);
            }
        }
    }

    private void search(InputStream stream, long size, String where) throws IOException {
        int longest = secrets.keySet().stream().mapToInt(String::length).max().orElse(0);
        var window = "";
        for (long left = size; left > 0; left -= CHUNK_BYTES) {
            window = window.substring(Math.max(0, window.length() - longest))
                    + new String(stream.readNBytes((int) Math.min(CHUNK_BYTES, left)), ISO_8859_1);
            secrets.keySet().stream().filter(window::contains).forEach(secret -> found.putIfAbsent(secret, where));
        }
    }

    /** A value that the repository holds anyway, such as a test database's password, is no news to anyone. */
    private boolean alreadyPublished(String secret) {
        var line = secret.lines().max(Comparator.comparing(String::length)).orElse(secret);
        return published.stream()
                .anyMatch(commit -> repository.inScratchRepository(git -> git.command("grep", "-qF", "-f", "-", commit)
                        .withInput(line.getBytes(ISO_8859_1))
                        .run()
                        .ok()));
    }

    private static String line(InputStream stream) throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next = stream.read(); next >= 0 && next != '\n'; next = stream.read()) {
            line.write(next);
        }
        return line.toString(UTF_8);
    }
}
