package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.text.Json;

/** An App on the local GitHub, with one installation on its owner's account. */
public final class LocalApp {
    /** What PKCS #8 puts before the PKCS #1 form of a key of this size. */
    private static final int PKCS8_HEAD = 26;

    public final long id = LocalRepository.newId();
    public final String slug;
    public final String owner;
    public final Map<String, String> permissions;

    /** The repositories that it is installed on. */
    public final Set<String> installedOn = ConcurrentHashMap.newKeySet();

    /** When each token ends. Clearing it revokes them all. */
    public final Map<String, Instant> tokens = new ConcurrentHashMap<>();

    public volatile boolean suspended;

    /** The author of what it writes. */
    final String account;

    private final KeyPair keys;

    LocalApp(String slug, String owner, String account, Map<String, String> permissions) {
        this.slug = slug;
        this.owner = owner;
        this.account = account;
        this.permissions = new ConcurrentHashMap<>(permissions);
        try {
            var generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            keys = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The private key as GitHub hands it out, in PKCS #1. */
    public String pem() {
        var pkcs8 = keys.getPrivate().getEncoded();
        return "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----\n"
                .formatted(Base64.getMimeEncoder(64, new byte[] {'\n'})
                        .encodeToString(Arrays.copyOfRange(pkcs8, PKCS8_HEAD, pkcs8.length)));
    }

    /** Whether this App signed the JWT, for ten minutes at most. By the real time, as its signers go by. */
    boolean signed(String jwt) {
        var parts = jwt.split("\\.", -1);
        if (parts.length != 3) {
            return false;
        }
        var claims = Json.parse(Base64.getUrlDecoder().decode(parts[1]));
        long now = Instant.now().getEpochSecond();
        long left = claims.path("exp").asLong() - now;
        try {
            var signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(keys.getPublic());
            signature.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
            return claims.path("iss").asLong() == id
                    && claims.path("iat").asLong() <= now
                    && left > 0
                    && left <= 600
                    && signature.verify(Base64.getUrlDecoder().decode(parts[2]));
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
