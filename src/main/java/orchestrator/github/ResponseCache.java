package orchestrator.github;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import orchestrator.text.Disk;

/** The last answer to each GET, compressed, so that asking again can cost no quota. The least used go first. */
final class ResponseCache {
    private static final long MAX_BYTES = 32 << 20;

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

        private long size() {
            return compressed.length + 400L;
        }
    }

    private final Map<String, Entry> entries = new LinkedHashMap<>(64, 0.75f, true);
    private long bytes;

    synchronized Optional<Entry> get(URI uri) {
        return Optional.ofNullable(entries.get(uri.toString()));
    }

    void put(URI uri, HttpHeaders headers, byte[] body) {
        headers.firstValue("ETag").ifPresent(etag -> keep(uri, new Entry(etag, headers.firstValue("Link"), body)));
    }

    private synchronized void keep(URI uri, Entry entry) {
        var old = entries.put(uri.toString(), entry);
        bytes += entry.size() - (old == null ? 0 : old.size());
        for (var oldest = entries.values().iterator(); bytes > MAX_BYTES; oldest.remove()) {
            bytes -= oldest.next().size();
        }
    }
}
