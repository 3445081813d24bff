package orchestrator.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** The end of a stream of any length. */
public final class Tail {
    private static final int KEPT_BYTES = 64 * 1024;

    private byte[] kept = new byte[0];

    public Tail drain(InputStream stream) throws IOException {
        try (stream) {
            var chunk = new byte[8192];
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                add(chunk, count);
            }
        }
        return this;
    }

    public synchronized String text() {
        return new String(kept, UTF_8);
    }

    private synchronized void add(byte[] chunk, int count) {
        int old = Math.min(kept.length, KEPT_BYTES - count);
        kept = Arrays.copyOfRange(kept, kept.length - old, kept.length + count);
        System.arraycopy(chunk, 0, kept, old, count);
    }
}
