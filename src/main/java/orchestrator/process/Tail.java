package orchestrator.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** The end of a stream of any length. */
public final class Tail {
    private static final int KEPT_BYTES = 64 * 1024;

    private byte[] kept = new byte[0];
    private int length;

    public Tail drain(InputStream stream) throws IOException {
        try (stream) {
            var chunk = new byte[8192];
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                write(chunk, 0, count);
            }
        }
        return this;
    }

    /** Leaves as much room again whenever it drops the front, so that many small writes cost no more than one large. */
    public synchronized void write(byte[] bytes, int offset, int count) {
        if (length + count > kept.length) {
            int old = Math.min(length, KEPT_BYTES);
            kept = Arrays.copyOfRange(kept, length - old, length + old + count);
            length = old;
        }
        System.arraycopy(bytes, offset, kept, length, count);
        length += count;
    }

    public synchronized String text() {
        int count = Math.min(length, KEPT_BYTES);
        return new String(kept, length - count, count, UTF_8);
    }
}
