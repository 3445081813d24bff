import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;

/** Fetches a file and checks it against its published SHA-512, so that mvnw needs only a JDK. */
class Download {
    public static void main(String[] args) throws Exception {
        byte[] file = read(args[0]);
        var digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-512").digest(file));
        if (!new String(read(args[0] + ".sha512")).startsWith(digest)) {
            throw new IllegalStateException(args[0] + " does not match its checksum");
        }
        Files.write(Path.of(args[1]), file);
    }

    private static byte[] read(String url) throws Exception {
        try (var in = URI.create(url).toURL().openStream()) {
            return in.readAllBytes();
        }
    }
}
