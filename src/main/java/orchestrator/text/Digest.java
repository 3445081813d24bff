package orchestrator.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Digests and random ids, as lower-case hex. */
public final class Digest {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Digest() {}

    /** SHA-256 of the parts in UTF-8, with one NUL between them. */
    public static String sha256(String... parts) {
        return hex(start("SHA-256").digest(String.join("\0", parts).getBytes(UTF_8)));
    }

    public static MessageDigest start(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String random(int hexDigits) {
        var bytes = new byte[hexDigits / 2];
        RANDOM.nextBytes(bytes);
        return hex(bytes);
    }

    public static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }
}
