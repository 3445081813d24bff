package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A GitHub App's id and private key. The file is read at each use, so a new key needs no restart. */
public record AppKey(String id, Path file) {
    private static final int MAX_BYTES = 16 << 10;
    private static final Pattern PEM =
            Pattern.compile("-----BEGIN (RSA )?PRIVATE KEY-----([A-Za-z\\d+/=\\s]+)-----END");

    /** The DER that stands before a PKCS #1 key to make it PKCS #8: two lengths around "version 0, RSA". */
    private static final String PKCS8_HEAD = "3082%04x020100300d06092a864886f70d01010105000482%04x";

    /** Empty when these settings sign in with a token. */
    public static Optional<AppKey> of(Host host, Settings settings) {
        return settings.valid(Setting.GITHUB_APP_ID).flatMap(id -> id).map(id -> {
            var named = settings.get(Setting.GITHUB_APP_KEY_FILE);
            return named.isEmpty() ? usual(host, id) : new AppKey(id, host.path(named));
        });
    }

    /** With the key where init saves it. */
    public static AppKey usual(Host host, String id) {
        return new AppKey(id, host.home().resolve(".config/chipping-orchestrator/app-" + id + ".pem"));
    }

    /** Takes PKCS #1, as GitHub hands it out, and PKCS #8. Throws UncheckedIOException, saying why, for all else. */
    public PrivateKey read() {
        var pem = pem();
        try {
            var der = Base64.getMimeDecoder().decode(pem.group(2));
            if (pem.group(1) != null) {
                var head = HexFormat.of().parseHex(PKCS8_HEAD.formatted(der.length + 22, der.length));
                der = ByteBuffer.allocate(head.length + der.length)
                        .put(head)
                        .put(der)
                        .array();
            }
            return KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(der));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw unusable("is damaged, or is no RSA key");
        }
    }

    /** The key's lines, each of which is a secret. */
    public List<String> lines() {
        return List.of(pem().group(2).strip().split("\\s+"));
    }

    private Matcher pem() {
        try (var in = Files.newInputStream(file)) {
            var bytes = in.readNBytes(MAX_BYTES + 1);
            var pem = PEM.matcher(new String(bytes, UTF_8));
            if (bytes.length > MAX_BYTES || !pem.find()) {
                throw unusable("holds no private key without a passphrase, or is larger than 16 KiB");
            }
            return pem;
        } catch (IOException e) {
            throw unusable(e instanceof NoSuchFileException ? "does not exist" : "cannot be read (" + e + ")");
        }
    }

    private UncheckedIOException unusable(String fault) {
        // A key that was pasted in place of its path must not be printed.
        var shown = file.toString().contains("PRIVATE KEY") ? "its value is a key, and that file" : file;
        var message = "GITHUB_APP_KEY_FILE must be the path of the App's .pem file, but %s %s".formatted(shown, fault);
        return new UncheckedIOException(message, new IOException(message));
    }
}
