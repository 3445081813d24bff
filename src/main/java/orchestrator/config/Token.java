package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Where a repository's GitHub token comes from. A file is read at each use, so a new token needs no restart. */
public final class Token {
    private static final int MAX_BYTES = 4096;

    private final String fromEnvironment;
    private final Path file;
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    Token(String fromEnvironment, Path file) {
        this.fromEnvironment = Text.trim(fromEnvironment);
        this.file = file;
    }

    /** The token; throws UncheckedIOException, saying why, when there is none. */
    public String value() {
        var token = fromEnvironment.isEmpty() ? Disk.unchecked(this::fromFile) : fromEnvironment;
        if (!token.matches("[!-~]+")) {
            throw new UncheckedIOException(new IOException(source() + " must hold the token alone, on one line"));
        }
        seen.add(token);
        return token;
    }

    public String source() {
        return fromEnvironment.isEmpty() ? file.toString() : "GITHUB_TOKEN";
    }

    Path file() {
        return file;
    }

    /** Every value that this token has had. */
    Set<String> seen() {
        return Set.copyOf(seen);
    }

    private String fromFile() throws IOException {
        try (var in = Files.newInputStream(file)) {
            var bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException(file + " must be no larger than 4 KiB");
            }
            return Text.trim(new String(bytes, UTF_8).replace("\ufeff", ""));
        } catch (NoSuchFileException e) {
            throw new IOException("set GITHUB_TOKEN in the environment, or save the token in " + file, e);
        }
    }

    @Override
    public String toString() {
        return "the token in " + source();
    }
}
