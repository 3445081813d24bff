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

/** A token that a person made. A file is read at each use, so a new token needs no restart. */
public final class StoredToken implements Token {
    private static final int MAX_BYTES = 4096;

    private final String fromEnvironment;
    private final Path file;
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    StoredToken(String fromEnvironment, Path file) {
        this.fromEnvironment = Text.trim(fromEnvironment);
        this.file = file;
    }

    /** GITHUB_TOKEN, else the file for all repositories, else this one's. */
    public static StoredToken of(Host host, String slug) {
        var named = host.settings().get(Setting.ORCHESTRATOR_TOKEN_FILE);
        return new StoredToken(
                host.environment().getOrDefault("GITHUB_TOKEN", ""),
                named.isEmpty() ? host.folderOf(slug).resolve("token") : host.path(named));
    }

    /** The token; throws UncheckedIOException, saying why, when there is none. */
    @Override
    public String value() {
        var token = fromEnvironment.isEmpty() ? Disk.unchecked(this::fromFile) : fromEnvironment;
        if (!token.matches("[!-~]+")) {
            throw new UncheckedIOException(new IOException(source() + " must hold the token alone, on one line"));
        }
        seen.add(token);
        return token;
    }

    @Override
    public void check() {
        value();
    }

    private String source() {
        return fromEnvironment.isEmpty() ? file.toString() : "GITHUB_TOKEN";
    }

    @Override
    public Path file() {
        return file;
    }

    @Override
    public Set<String> seen() {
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
