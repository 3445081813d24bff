package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Tells source and data that merely hold a NUL byte from images, archives and programs. */
final class TextBlobs {
    /** One byte in ten of compressed data is a control character, and far more of a program's are. */
    private static final int BYTES_PER_CONTROL = 32;

    private TextBlobs() {}

    /** The blobs that read as text. They are streamed, so their size does not matter. */
    static Set<String> among(Clone repository, Stream<String> blobs) {
        var wanted = blobs.distinct().toList();
        var input = wanted.stream().map(id -> id + "\n").collect(joining()).getBytes(UTF_8);
        return repository.inScratchRepository(git -> {
            var text = new HashSet<String>();
            Changes.read(git.command("cat-file", "--batch=%(objectsize)").withInput(input), output -> {
                var stream = new BufferedInputStream(output);
                for (var id : wanted) {
                    if (readsAsText(stream, size(stream, id))) {
                        text.add(id);
                    }
                    stream.skipNBytes(1);
                }
            });
            return text;
        });
    }

    private static long size(InputStream stream, String id) throws IOException {
        long size = 0;
        for (int digit = stream.read(); digit != '\n'; digit = stream.read()) {
            if (digit < '0' || digit > '9') {
                throw new GitFailure("the blob " + id + " is not on this host");
            }
            size = 10 * size + digit - '0';
        }
        return size;
    }

    private static boolean readsAsText(InputStream stream, long size) throws IOException {
        long controls = 0;
        boolean utf16 = false;
        for (long done = 0; done < size; ) {
            var chunk = stream.readNBytes((int) Math.min(1 << 16, size - done));
            if (chunk.length == 0) {
                throw new GitFailure("git cut a blob short");
            }
            if (done == 0 && chunk.length > 1) {
                utf16 = (chunk[0] == -1 && chunk[1] == -2) || (chunk[0] == -2 && chunk[1] == -1);
            }
            for (byte each : chunk) {
                if (each == 0 ? !utf16 : each > 0 && each < ' ' && !Character.isWhitespace(each)) {
                    controls++;
                }
            }
            done += chunk.length;
        }
        return controls * BYTES_PER_CONTROL <= size;
    }
}
