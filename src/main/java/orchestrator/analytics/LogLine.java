package orchestrator.analytics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Optional;
import orchestrator.text.Json;

/** One line of a file of records, with its place in the file. */
public final class LogLine {
    public static final int MAX_BYTES = 8 << 20;

    /** Takes lines one by one. */
    public interface Taker<E extends Exception> {
        void take(LogLine line) throws IOException, E;
    }

    private final long start;
    private final long end;
    private final byte[] bytes;
    private final boolean ended;

    private LogLine(long start, long end, byte[] bytes, boolean ended) {
        this.start = start;
        this.end = end;
        this.bytes = bytes;
        this.ended = ended;
    }

    /** Reads from an offset to the end, holding one line at a time. */
    public static <E extends Exception> void readAll(FileChannel file, long from, Taker<E> taker)
            throws IOException, E {
        read(file, from, 1 << 16, Long.MAX_VALUE, taker);
    }

    /** The line that starts at an offset. */
    public static Optional<LogLine> at(FileChannel file, long offset) throws IOException {
        var found = new ArrayList<LogLine>();
        read(file, offset, 1 << 13, 1, found::add);
        return found.stream().findFirst();
    }

    /** A line whose end is known, in one read. Where the file has been cut short, zeros stand for what is gone. */
    public static LogLine between(FileChannel file, long start, long end) throws IOException {
        var bytes = ByteBuffer.allocate(Math.toIntExact(end - start));
        for (int count = 0; bytes.hasRemaining() && count >= 0; ) {
            count = file.read(bytes, start + bytes.position());
        }
        return new LogLine(start, end, bytes.array(), true);
    }

    private static <E extends Exception> void read(
            FileChannel file, long from, int chunkSize, long most, Taker<E> taker) throws IOException, E {
        var chunk = new byte[chunkSize];
        var line = new ByteArrayOutputStream();
        long start = from;
        long position = from;
        long taken = 0;
        int count;
        while ((count = file.read(ByteBuffer.wrap(chunk), position)) > 0) {
            int begin = 0;
            while (begin < count) {
                int stop = begin;
                while (stop < count && chunk[stop] != '\n') {
                    stop++;
                }
                line.write(chunk, begin, line.size() > MAX_BYTES ? 0 : stop - begin);
                if (stop < count) {
                    taker.take(new LogLine(start, position + stop + 1, line.toByteArray(), true));
                    if (++taken == most) {
                        return;
                    }
                    start = position + stop + 1;
                    line.reset();
                }
                begin = stop + 1;
            }
            position += count;
        }
        if (start < position) {
            taker.take(new LogLine(start, position, line.toByteArray(), false));
        }
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    /** False for a last line that may still be being written. */
    public boolean ended() {
        return ended;
    }

    public boolean blank() {
        for (byte b : bytes) {
            if (b != ' ' && b != '\t' && b != '\r') {
                return false;
            }
        }
        return bytes.length <= MAX_BYTES;
    }

    /** A missing node when the line is no JSON, or too long. */
    public JsonNode json() {
        return bytes.length > MAX_BYTES ? MissingNode.getInstance() : Json.parse(bytes);
    }

    /** 64 bits of FNV-1a, whichever way the line ends. */
    public long fingerprint() {
        long hash = 0xcbf29ce484222325L;
        for (byte b : bytes) {
            hash = b == '\r' ? hash : (hash ^ b) * 0x100000001b3L;
        }
        return hash;
    }

    /** Whether the bytes hold this lower-case ASCII text in any letter case. It skips ahead as Horspool's search does. */
    public boolean holds(byte[] word) {
        var skips = new int[256];
        Arrays.fill(skips, word.length);
        for (int at = 0; at < word.length - 1; at++) {
            skips[word[at] | 0x20] = word.length - 1 - at;
        }
        int last = word.length - 1;
        for (int end = last; end >= 0 && end < bytes.length; end += skips[(bytes[end] | 0x20) & 0xff]) {
            int same = 0;
            while (same <= last && (bytes[end - same] | 0x20) == (word[last - same] | 0x20)) {
                same++;
            }
            if (same > last) {
                return true;
            }
        }
        return word.length == 0;
    }
}
