package orchestrator.github;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import orchestrator.text.Disk;

/** The last answer to each GET, compressed, so that asking again can cost no quota. The least used go first. */
final class ResponseCache {
    private static final long MAX_BYTES = 32 << 20;
    private static final int ENTRY_OVERHEAD = 400;

    /** An answer that GitHub can confirm by its ETag. */
    static final class Entry {
        final String etag;
        final Optional<String> link;
        private final byte[] compressed;

        private Entry(String etag, Optional<String> link, byte[] body) {
            this.etag = etag;
            this.link = link;
            compressed = Disk.unchecked(() -> {
                var bytes = new ByteArrayOutputStream();
                try (var out = new GZIPOutputStream(bytes)) {
                    out.write(body);
                }
                return bytes.toByteArray();
            });
        }

        byte[] body() {
            return Disk.unchecked(() -> {
                try (var in = new GZIPInputStream(new ByteArrayInputStream(compressed))) {
                    return in.readAllBytes();
                }
            });
        }
    }

    private final Cache<URI, Entry> entries = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_BYTES)
            .<URI, Entry>weigher((uri, entry) -> entry.compressed.length + ENTRY_OVERHEAD)
            .build();

    Optional<Entry> get(URI uri) {
        return Optional.ofNullable(entries.getIfPresent(uri));
    }

    void put(URI uri, HttpHeaders headers, byte[] body) {
        headers.firstValue("ETag")
                .ifPresent(etag -> entries.put(uri, new Entry(etag, headers.firstValue("Link"), body)));
    }
}
