package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.regex.Pattern;
import orchestrator.process.Tail;
import orchestrator.text.Colours;

/**
 * Reads the log of an Actions job, of any length, and keeps what leads up to its last error. Pages of clean-up follow
 * that, so the log's end is kept only when it has no error.
 */
final class JobLog {
    private static final int MAX_LINE_BYTES = 16 * 1024;
    private static final int LINES_AFTER_ERROR = 5;
    private static final Pattern TIME_OR_RETURN = Pattern.compile("^\uFEFF?\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z ?|\\r$");

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final Tail upToError = new Tail();
    private Tail sinceError = new Tail();
    private int linesToKeep;

    static String excerpt(byte[] whole) {
        var log = new JobLog();
        log.write(whole);
        return log.excerpt();
    }

    synchronized void write(byte[] bytes) {
        for (byte next : bytes) {
            if (next == '\n') {
                endLine("\n");
            } else if (line.size() < MAX_LINE_BYTES) {
                line.write(next);
            }
        }
    }

    synchronized String excerpt() {
        endLine("");
        return (upToError.text().isEmpty() ? sinceError : upToError).text();
    }

    private void endLine(String ending) {
        var text =
                TIME_OR_RETURN.matcher(Colours.stripped(line.toString(UTF_8))).replaceAll("");
        line.reset();
        if (text.startsWith("##[error]")) {
            append(upToError, sinceError.text());
            sinceError = new Tail();
            linesToKeep = 1 + LINES_AFTER_ERROR;
        }
        append(linesToKeep > 0 ? upToError : sinceError, text + ending);
        linesToKeep = Math.max(0, linesToKeep - 1);
    }

    private static void append(Tail tail, String text) {
        var bytes = text.getBytes(UTF_8);
        tail.write(bytes, 0, bytes.length);
    }
}
