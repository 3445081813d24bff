package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** The SSH key that signs commits. */
public record SigningKey(Path file) {
    private static final int MAX_BYTES = 16 << 10;
    private static final String OPENING = "-----BEGIN OPENSSH PRIVATE KEY-----";

    /** "openssh-key-v1" and the cipher "none", in Base64. */
    private static final String UNENCRYPTED = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU";

    public static Optional<SigningKey> of(Host host, Settings settings) {
        return settings.valid(Setting.SIGNING_KEY)
                .filter(named -> !named.isEmpty())
                .map(named -> new SigningKey(host.path(named)));
    }

    /** Makes the key's lines secrets, or says why it cannot sign. */
    Optional<String> check(Secrets secrets) {
        // A key that was pasted in place of its path must not be printed.
        var shown = file.toString().contains("PRIVATE KEY") ? "its value is a key, and that file" : file;
        return fault(secrets)
                .map(fault -> "SIGNING_KEY must be the path of a private SSH key, but %s %s".formatted(shown, fault));
    }

    private Optional<String> fault(Secrets secrets) {
        if (!Files.isRegularFile(file)) {
            return Optional.of("does not exist");
        }
        try (var in = Files.newInputStream(file)) {
            var bytes = in.readNBytes(MAX_BYTES + 1);
            var lines = new String(bytes, UTF_8).lines().toList();
            if (bytes.length > MAX_BYTES || lines.size() < 3 || !lines.get(0).equals(OPENING)) {
                return Optional.of("is none, or is larger than 16 KiB. Make one with `ssh-keygen -t ed25519`");
            }
            if (!lines.get(1).startsWith(UNENCRYPTED)) {
                return Optional.of("has a passphrase");
            }
            // The first line is the same in every key of its kind, and so may a short last one be.
            lines.stream()
                    .skip(2)
                    .filter(line -> line.length() >= 60)
                    .forEach(line -> secrets.note("the signing key", line));
            return PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                            .endsWith("------")
                    ? Optional.empty()
                    : Optional.of("is open to other users. Run `chmod 600` on it");
        } catch (IOException e) {
            return Optional.of("cannot be read (" + e + ")");
        }
    }
}
