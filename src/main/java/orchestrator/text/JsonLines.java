package orchestrator.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;

/** Reads a stream of JSON objects, one a line, in bounded memory. */
public final class JsonLines {
    /** A value takes about 80 bytes in memory, however few it takes in the line. */
    private static final ObjectReader BOUNDED = Json.MAPPER
            .reader()
            .with(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(500_000)
                            .build())
                    .build());

    private JsonLines() {}

    /** Hands on each line as it ends: a missing node for one that is no JSON or is longer than the limit. */
    public static void read(InputStream stream, int maxLineBytes, Consumer<JsonNode> lines) throws IOException {
        var line = new ByteArrayOutputStream();
        var chunk = new byte[65536];
        for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
            int start = 0;
            for (int end = 0; end <= count; end++) {
                if (end == count || chunk[end] == '\n') {
                    line.write(chunk, start, line.size() > maxLineBytes ? 0 : end - start);
                    start = end + 1;
                    if (end < count) {
                        lines.accept(parse(line, maxLineBytes));
                        line.reset();
                    }
                }
            }
        }
        if (line.size() > 0) {
            lines.accept(parse(line, maxLineBytes));
        }
    }

    private static JsonNode parse(ByteArrayOutputStream line, int maxLineBytes) {
        // Through a String, so that a stray byte costs one character and not the line.
        try {
            return line.size() > maxLineBytes ? MissingNode.getInstance() : BOUNDED.readTree(line.toString(UTF_8));
        } catch (JsonProcessingException notJson) {
            return MissingNode.getInstance();
        }
    }
}
