package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import org.jspecify.annotations.Nullable;

/** An answer that GitHub can confirm by its ETag, compressed. */
final class CachedAnswer {
    private final String etag;
    private final String link;

    /** Whether the ETag is the digest that {@link #digest} works out. */
    private final boolean derived;

    private final String date;
    private final byte[] packed;
    private volatile @Nullable Signed lastSigned;

    /** The ETag under one token, which is slow to work out. */
    private record Signed(List<String> authorization, String etag) {}

    private CachedAnswer(String etag, String link, boolean derived, String date, byte[] packed) {
        this.etag = etag;
        this.link = link;
        this.derived = derived;
        this.date = date;
        this.packed = packed;
    }

    static CachedAnswer of(String etag, HttpResponse<byte[]> response) {
        var link = response.headers().firstValue("Link").orElse("");
        var date = response.headers().firstValue("Date").orElse("");
        boolean derived = etag.contains(digest(response.request().headers(), response.body()));
        return new CachedAnswer(etag, link, derived, date, Disk.unchecked(() -> {
            var bytes = new ByteArrayOutputStream();
            try (var out = new DataOutputStream(new GZIPOutputStream(bytes))) {
                out.writeUTF(etag);
                out.writeUTF(link);
                out.writeBoolean(derived);
                out.writeUTF(date);
                out.write(response.body());
            }
            return bytes.toByteArray();
        }));
    }

    /** Reads to the end, where gzip's checksum tells of any damage. */
    static CachedAnswer unpack(byte[] packed) throws IOException {
        try (var in = open(packed)) {
            var answer = new CachedAnswer(in.readUTF(), in.readUTF(), in.readBoolean(), in.readUTF(), packed);
            in.transferTo(OutputStream.nullOutputStream());
            return answer;
        }
    }

    byte[] packed() {
        return packed;
    }

    String etag() {
        return etag;
    }

    /** An App has a new token every hour and at every start, and github.com's ETags change with the token. */
    String etagFor(HttpHeaders request) {
        if (!derived) {
            return etag;
        }
        var signed = lastSigned;
        var authorization = request.allValues("Authorization");
        if (signed == null || !signed.authorization.equals(authorization)) {
            signed = new Signed(authorization, etag.replaceFirst("\\p{XDigit}{64}", digest(request, body())));
            lastSigned = signed;
        }
        return signed.etag;
    }

    Optional<String> link() {
        return Optional.of(link).filter(given -> !given.isEmpty());
    }

    /** When GitHub gave it, by GitHub's clock. */
    Instant date() {
        try {
            return DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
        } catch (DateTimeParseException untold) {
            return Instant.EPOCH;
        }
    }

    byte[] body() {
        return Disk.unchecked(() -> {
            try (var in = open(packed)) {
                in.readUTF();
                in.readUTF();
                in.readBoolean();
                in.readUTF();
                return in.readAllBytes();
            }
        });
    }

    private static DataInputStream open(byte[] packed) throws IOException {
        return new DataInputStream(new GZIPInputStream(new ByteArrayInputStream(packed)));
    }

    /** GitHub does not promise this formula, so it is used only for an answer whose own ETag followed it. */
    private static String digest(HttpHeaders request, byte[] body) {
        var digest = Digest.start("SHA-256");
        Stream.of("Accept", "Authorization")
                .flatMap(name -> request.firstValue(name).stream())
                .forEach(value -> digest.update((value + ":").getBytes(UTF_8)));
        return Digest.hex(digest.digest(body));
    }
}
